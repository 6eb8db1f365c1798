import type { ReactNode } from 'react';
import type { Seal } from '../../../src/browse/schema/run-detail.ts';
import { type ApiError, path, report, useApi } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { dateTime, shortId } from '../../ui/format.ts';
import { Card, Page } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Badge, Callout } from '../../ui/status.tsx';

const KINDS = { run: 'The run', attempt: 'The attempt', scores: 'Scores' };

export function SealBadge({ seal }: { seal: Seal }): ReactNode {
  if (!seal.ok) return <Badge status="tampered" label="Seal broken" />;
  return <Badge status="pass" label={report ? 'Seal held when reported' : 'Seal holds'} />;
}

export function SealCard({ seal }: { seal: Seal }): ReactNode {
  return (
    <Card title="Seal" actions={<SealBadge seal={seal} />}>
      <ul className="plain-list">
        {seal.entries.map(({ seq, kind, time, hash, erased, problems }) => (
          <li key={seq}>
            <div className="row">
              <Badge bare status={problems.length > 0 ? 'tampered' : erased ? 'erased' : 'pass'} />
              <strong>{KINDS[kind]}</strong>
              <span className="muted small">
                entry {seq}
                {time && `, sealed ${dateTime(time)}`}
                {erased && ', since erased'}
              </span>
            </div>
            {problems.length > 0 && <p className="bad">{problems.join(' ')}</p>}
            <code className="hash">{hash}</code>
          </li>
        ))}
      </ul>
      <p className="small">
        Checked {report ? 'when this report was made' : 'as this page was read'}: each entry's content against its
        commitment, its own hash, and its links to the entries on either side.
      </p>
      <p className="small muted">
        That does not prove that the rest of the ledger is whole, that no scores were removed, or that what was recorded
        was true. Someone who can write to the store could also have sealed everything anew, which only a checkpoint
        kept elsewhere shows. To check the whole ledger:
      </p>
      <Command words={['verify']} />
    </Card>
  );
}

/** The page of a run that was erased, or whose content is not what was sealed. */
export function Unreadable({ id, error }: { id: string; error: ApiError }): ReactNode {
  const seal = useApi<Seal>(path`/viewer/runs/${id}/seal`);
  const isErased = error.status === 410;
  return (
    <Page
      title={`Run ${shortId(id)}`}
      crumbs={[{ to: '/runs', label: 'Runs' }]}
      mark={<Badge status={isErased ? 'erased' : 'tampered'} />}
    >
      <Callout
        tone={isErased ? 'plain' : 'bad'}
        title={isErased ? 'This run was erased' : 'This run is not as it was sealed'}
      >
        <p>{error.message}</p>
        <p>
          {isErased
            ? 'Its messages, steps and scores cannot be brought back. Its entries stay in the ledger, so the chain can still be verified.'
            : 'None of it is shown, as it cannot be trusted. Restore the store from a backup, or read the run in a bundle that was exported before the change.'}
        </p>
      </Callout>
      <Loaded query={seal}>{(checked) => <SealCard seal={checked} />}</Loaded>
    </Page>
  );
}
