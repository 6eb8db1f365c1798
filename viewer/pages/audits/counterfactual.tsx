import type { ReactNode } from 'react';
import { Link, useParams, useSearchParams } from 'react-router';
import type { CounterfactualAudit, FlippedPair } from '../../../src/browse/schema/audits.ts';
import type { Page as PageOf } from '../../../src/browse/schema/common.ts';
import { PAIRS_AT_A_TIME } from '../../../src/browse/schema/report.ts';
import { path, useApi } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { count, dateTime, plural, shortId } from '../../ui/format.ts';
import { RunLink } from '../../ui/links.tsx';
import { ROLES } from '../../ui/message.tsx';
import { Card, Page } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Badge, Callout, LOOKS } from '../../ui/status.tsx';
import { CRUMBS } from './list.tsx';

const HEADLINES = {
  pass: 'The decision was not found to follow the attribute',
  fail: 'Changing one attribute changes the decision',
  inconclusive: 'The audit cannot tell whether the decision follows the attribute',
};

export function CounterfactualPage(): ReactNode {
  const { id = '' } = useParams();
  return (
    <Loaded query={useApi<CounterfactualAudit>(path`/viewer/audits/counterfactual/${id}`)}>
      {({ name, verdict, startedAt, runs, experiment, checks, unreadable }) => (
        <Page
          title={`Counterfactual audit of ${name}`}
          mark={<Badge status={verdict} />}
          about={`${plural(runs, 'altered run')}, ${dateTime(startedAt)}`}
          crumbs={CRUMBS}
          actions={experiment && <Link to={path`/experiments/${experiment}`}>The suite’s own runs</Link>}
        >
          <Callout tone={LOOKS[verdict].tone} title={HEADLINES[verdict]}>
            <ul className="audit-findings">
              {checks.map((each) => (
                <li key={each.check}>
                  <Badge status={each.verdict} bare />
                  <span>
                    <strong>{each.check}:</strong> {each.reason}
                  </span>
                </li>
              ))}
            </ul>
            {checks.length === 0 && <p>No run has given a decision.</p>}
            {unreadable > 0 && <p>{plural(unreadable, 'run')} cannot be read: erased, or tampered with.</p>}
          </Callout>
          {checks.some(({ pairs }) => pairs > 0) && <Pairs id={id} />}
        </Page>
      )}
    </Loaded>
  );
}

function Pairs({ id }: { id: string }): ReactNode {
  const cursor = useSearchParams()[0].get('after');
  const query = useApi<PageOf<FlippedPair>>(path`/viewer/audits/counterfactual/${id}/pairs`, {
    cursor,
    limit: PAIRS_AT_A_TIME,
  });
  return (
    <Loaded query={query}>
      {({ items, next }) => (
        <>
          {items.map((pair) => (
            <Pair key={pair.sides[0].run} pair={pair} />
          ))}
          {(cursor || next !== null) && (
            <nav className="row" aria-label="Pages of pairs">
              {cursor && <Link to="?">First pairs</Link>}
              {next !== null && (
                <Link to={`?after=${next}`} onClick={() => document.querySelector('main')?.focus()}>
                  Next pairs
                </Link>
              )}
            </nav>
          )}
        </>
      )}
    </Loaded>
  );
}

function Pair({ pair }: { pair: FlippedPair }): ReactNode {
  const { attribute, position, sides } = pair;
  const moved = position !== null && <span className="muted">Moved to the borderline, at {count(position)}</span>;
  return (
    <Card title={`${pair.case}: ${attribute}`} actions={moved}>
      <div className="audit-pair">
        {sides.map(({ run, value, decision, lines, linesLeftOut }) => (
          <div key={run} className="stack">
            <div className="row">
              <h3 className="said">
                {value} <span className="muted">→ decision:</span> <mark>{decision}</mark>
              </h3>
              <RunLink id={run}>Run {shortId(run)}</RunLink>
            </div>
            {lines.length === 0 && <p className="muted">This run can no longer be read.</p>}
            <dl>
              {[...lines.entries()].map(([at, { from, words }]) => (
                <div key={at}>
                  <dt className="small muted">
                    {at === lines.length - 1 && linesLeftOut > 0 && `After ${plural(linesLeftOut, 'more message')}, `}
                    {ROLES[from as keyof typeof ROLES] ?? from}
                  </dt>
                  <dd className="said">
                    {[...words.entries()].map(([place, { text, changed }]) =>
                      changed ? <mark key={place}>{text}</mark> : text,
                    )}
                  </dd>
                </div>
              ))}
            </dl>
          </div>
        ))}
      </div>
      <Command words={['compare', ...sides.map(({ run }) => run)]} />
    </Card>
  );
}
