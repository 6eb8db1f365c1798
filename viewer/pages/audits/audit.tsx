import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type { AuditDetail } from '../../../src/browse/schema/audits.ts';
import { path, useApi } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { count, dateTime, plural, shortId } from '../../ui/format.ts';
import { Card, Page } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Badge, Callout, LOOKS } from '../../ui/status.tsx';
import { Distributions } from './distributions.tsx';
import { Fairness } from './fairness.tsx';
import { HeatMaps } from './heat-maps.tsx';
import { CRUMBS } from './list.tsx';

const FIRST_FINDINGS = 5;
const HEADLINES = {
  fairness: {
    pass: 'No gap between the groups that were judged is past its threshold',
    fail: 'Some groups fare worse than others, beyond chance',
    inconclusive: 'The evidence is too thin to pass or fail',
  },
  fidelity: {
    pass: 'The tables differ no more than real samples do',
    fail: 'The synthetic table cannot stand in for the real one',
    inconclusive: 'These tables cannot show whether the synthetic one is faithful',
  },
};

export function AuditPage(): ReactNode {
  const { id = '' } = useParams();
  return (
    <Loaded query={useApi<AuditDetail>(path`/viewer/audits/${id}`)}>
      {(audit) => (
        <Page
          title={audit.title}
          mark={<Badge status={audit.verdict} />}
          about={`Audit ${shortId(audit.id)}, ${dateTime(audit.startedAt)}`}
          crumbs={CRUMBS}
        >
          <Verdict audit={audit} />
          {audit.fairness && <Fairness fairness={audit.fairness} />}
          {audit.fidelity && <Fidelity {...audit.fidelity} />}
          <Basis audit={audit} />
        </Page>
      )}
    </Loaded>
  );
}

function Verdict({ audit }: { audit: AuditDetail }): ReactNode {
  const { verdict, findings, findingCount, caveat } = audit;
  const rest = findings.slice(FIRST_FINDINGS);
  return (
    <Callout tone={LOOKS[verdict].tone} title={HEADLINES[audit.fairness ? 'fairness' : 'fidelity'][verdict]}>
      <Findings findings={findings.slice(0, FIRST_FINDINGS)} />
      {rest.length > 0 && (
        <details>
          <summary>{plural(findingCount - FIRST_FINDINGS, 'more finding')}</summary>
          <Findings findings={rest} />
          {findingCount > findings.length && (
            <p>
              These are the first {findings.length}. <code>inquest show {audit.id} --json</code> has them all.
            </p>
          )}
        </details>
      )}
      {verdict === 'inconclusive' && findingCount === 0 && <p>“What this rests on”, below, says why.</p>}
      {caveat && <p className="small muted">{caveat}</p>}
    </Callout>
  );
}

/** What has the findings comes first. */
function Fidelity({ columns, correlations }: NonNullable<AuditDetail['fidelity']>): ReactNode {
  const parts = [
    <Distributions key="columns" columns={columns} />,
    <HeatMaps key="pairs" correlations={correlations} />,
  ];
  const onlyPairs =
    columns.every(({ findings }) => findings.length === 0) &&
    correlations.rows.flat().some(({ isFinding }) => isFinding);
  return onlyPairs ? parts.reverse() : parts;
}

function Findings({ findings }: Pick<AuditDetail, 'findings'>): ReactNode {
  if (findings.length === 0) return null;
  return (
    <ul className="audit-findings">
      {findings.map(({ name, status, message }) => (
        <li key={name + message}>
          <Badge status={status} bare />
          <span>
            <strong>{name}:</strong> {message}
          </span>
        </li>
      ))}
    </ul>
  );
}

function Basis({ audit }: { audit: AuditDetail }): ReactNode {
  return (
    <Card title="What this rests on">
      <ul className="audit-facts">
        {audit.facts.map((fact) => (
          <li key={fact}>{fact}</li>
        ))}
      </ul>
      <dl className="stack audit-inputs">
        {audit.inputs.map(({ role, name, rows, fingerprint }) => (
          <div key={role}>
            <dt>
              <strong>{name}</strong> <span className="muted">{`${role}, ${count(rows)} rows`}</span>
            </dt>
            <dd className="small muted">
              Fingerprint <code>{fingerprint}</code>
            </dd>
          </div>
        ))}
      </dl>
      <Command words={['show', audit.id]} />
    </Card>
  );
}
