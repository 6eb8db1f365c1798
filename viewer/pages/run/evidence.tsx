import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { RelatedRuns, RunDetail, RunEvidence } from '../../../src/browse/schema/run-detail.ts';
import { path, report, useApi } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { count, dateTime, plural, shortId } from '../../ui/format.ts';
import { RunLink } from '../../ui/links.tsx';
import { Card } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Badge } from '../../ui/status.tsx';
import { Value } from '../../ui/value.tsx';
import { SealCard } from './seal.tsx';

const REPLAYABLE: Record<RunDetail['replayable'], string> = {
  full: 'It can be replayed in full, offline: the agent runs again, and the recording answers its calls.',
  partial: 'It can be replayed offline, but the recording has a gap at which a replay may stop.',
  'model-calls': "Only its model calls can be replayed. The agent's tools would run for real.",
  observed: 'It cannot be replayed, as it was only observed. It can be read and checked.',
};
const MOST_REVISIONS = 20;

type Props = { run: RunDetail; evidence: RunEvidence };

export function Evidence({ run }: { run: RunDetail }): ReactNode {
  const query = useApi<RunEvidence>(path`/viewer/runs/${run.id}/evidence`);
  return (
    <Loaded query={query}>
      {(evidence) => (
        <div className="columns">
          <div className="stack">
            <CodeCard code={evidence.code} />
            <Card title="Setup">
              <Fingerprinted title="Settings" {...evidence.setup} />
              <Fingerprinted title="Vars" {...evidence.vars} />
            </Card>
            <DataCard run={run} evidence={evidence} />
            {evidence.metadata && (
              <Card title="What its source also said">
                <Value value={evidence.metadata} />
              </Card>
            )}
          </div>
          <div className="stack">
            <SealCard seal={run.seal} />
            <Card title="What the record can speak for">
              <p>{REPLAYABLE[run.replayable]}</p>
              {run.replayable !== 'observed' && <Command words={['replay', run.id]} />}
              {evidence.gaps.length === 0 ? (
                <p className="muted">No gap in the evidence is known.</p>
              ) : (
                <ul className="gaps" aria-label="Gaps">
                  {[...new Set(evidence.gaps)].map((gap) => (
                    <li key={gap} className="said">
                      {gap}
                    </li>
                  ))}
                </ul>
              )}
            </Card>
            {evidence.persona && (
              <Card title="Persona">
                <Value value={evidence.persona} />
                {evidence.goalReached !== null && (
                  <p>Going by the replies, it {evidence.goalReached ? 'got' : 'did not get'} what it came for.</p>
                )}
              </Card>
            )}
            <RelatedCard run={run} evidence={evidence} />
          </div>
        </div>
      )}
    </Loaded>
  );
}

function Hashes({ items }: { items: Record<string, string | undefined> }): ReactNode {
  return (
    <dl className="hashes">
      {Object.entries(items).map(
        ([name, hash]) =>
          hash !== undefined && (
            <div key={name}>
              <dt className="said">{name}</dt>
              <dd className="hash">{hash}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

function CodeCard({ code }: Pick<RunEvidence, 'code'>): ReactNode {
  const { commit, dirty, version, hash, lockfileHash, files = {}, diff } = code ?? {};
  const fileCount = Object.keys(files).length;
  return (
    <Card title="Code">
      {code ? (
        <Hashes
          items={{
            Commit: commit ? `${commit}${dirty ? ', with uncommitted changes' : ''}` : 'none recorded',
            Version: version,
            Fingerprint: hash,
            Lockfile: lockfileHash,
          }}
        />
      ) : (
        <p className="muted">Which code ran is unknown.</p>
      )}
      {fileCount > 0 && (
        <details open={fileCount <= 6}>
          <summary>{plural(fileCount, 'file')}</summary>
          <Hashes items={files} />
        </details>
      )}
      {diff && (
        <details>
          <summary>Uncommitted changes</summary>
          <Value value={diff} />
        </details>
      )}
    </Card>
  );
}

function Fingerprinted({ title, value, fingerprint }: RunEvidence['setup'] & { title: string }): ReactNode {
  if (Object.keys(value).length === 0) return <p className="muted">No {title.toLowerCase()} were recorded.</p>;
  return (
    <div className="stack part">
      <h3>{title}</h3>
      <Value value={value} />
      <code className="hash">fingerprint {fingerprint}</code>
    </div>
  );
}

function DataCard({ run, evidence: { reads, readCount } }: Props): ReactNode {
  return (
    <Card title="Data read">
      {readCount === 0 ? (
        <p className="muted">No reads were recorded.</p>
      ) : (
        <ul className="plain-list">
          {reads.map(({ step, source, sql, count: rows, fingerprint }) => (
            <li key={step} className="stack part">
              <Link className="said" to={`${path`/runs/${run.id}`}?step=${step}`}>
                {plural(rows, 'row')} from {source}, in step {step}
              </Link>
              <code className="said">{sql}</code>
              <code className="hash">fingerprint {fingerprint}</code>
            </li>
          ))}
        </ul>
      )}
      {readCount > reads.length && (
        <>
          <p>
            These are the first {reads.length} of {count(readCount)}. This gives them all:
          </p>
          <Command words={['show', run.id, '--json']} />
        </>
      )}
    </Card>
  );
}

function RelatedCard({ run, evidence: { attempts, trace, conversation } }: Props): ReactNode {
  const related = useApi<RelatedRuns>(report ? undefined : path`/viewer/runs/${run.id}/related`);
  const link = (id: string, label = shortId(id)): ReactNode =>
    id === run.id ? `${label} (this one)` : <RunLink id={id}>{label}</RunLink>;
  const listed = (runs: RelatedRuns['forks'] = []): Line[] =>
    runs.map(({ id, status, time, input }) => [
      id,
      <>
        <Badge status={status} /> {link(id, input || undefined)} <span className="muted small">{dateTime(time)}</span>
      </>,
    ]);
  const revisions = Array.from({ length: trace?.revisions ?? 0 }, (_, index) => index + 1).slice(-MOST_REVISIONS);
  const groups: [string, Line[]][] = [
    ['Fork of', run.forkOf === null ? [] : [[run.forkOf, link(run.forkOf)]]],
    ['Forks', listed(related.data?.forks)],
    [
      'Attempts that were cut short',
      attempts.map(({ id, reason }) => [
        id,
        <>
          {link(id)} {reason}
        </>,
      ]),
    ],
    [`Revisions of trace ${trace?.id}`, revisions.map((n) => [`${n}`, link(`${trace?.id}-${n}`, `Revision ${n}`)])],
    [`Conversation ${conversation}`, listed(related.data?.conversation)],
  ];
  const shown = groups.filter(([, lines]) => lines.length > 0);
  return (
    <Card title="Related runs">
      {trace && revisions.length === 0 && <Hashes items={{ Trace: trace.id }} />}
      {report && conversation !== null && <Hashes items={{ Conversation: conversation }} />}
      {shown.map(([title, lines]) => (
        <div key={title} className="stack part">
          <h3 className="said">{title}</h3>
          <ul className="plain-list">
            {lines.map(([key, line]) => (
              <li key={key} className="said">
                {line}
              </li>
            ))}
          </ul>
        </div>
      ))}
      {report ? (
        <p className="muted">A report does not list forks.</p>
      ) : (
        <Loaded query={related}>
          {() => shown.length === 0 && <p className="muted">It has no forks, earlier attempts or revisions.</p>}
        </Loaded>
      )}
    </Card>
  );
}

type Line = [key: string, content: ReactNode];
