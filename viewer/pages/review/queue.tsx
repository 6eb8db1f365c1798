import { type ReactNode, useRef } from 'react';
import { Link } from 'react-router';
import type { AwaitingSignOff, Review } from '../../../src/browse/schema/review.ts';
import { path } from '../../api.ts';
import { dateTime, percent, plural, shortId } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Badge } from '../../ui/status.tsx';
import { ChangeList } from '../again/changes.tsx';
import { SignOff } from './sign-off.tsx';

export function Queue({ awaiting, moreAwaiting, decided }: Review): ReactNode {
  // One that is decided while on show keeps its place, so that whoever was about to decide it learns who did.
  const shown = useRef<AwaitingSignOff[]>([]);
  const kept = shown.current.filter(({ id }) => decided.some(({ experiment }) => experiment === id));
  const all = new Map([...kept, ...awaiting].map((each) => [each.id, each]));
  shown.current = [...all.values()].sort((a, b) => b.startedAt.localeCompare(a.startedAt));
  const waiting = <span className="muted">{plural(awaiting.length + moreAwaiting, 'experiment')}</span>;
  return (
    <Card title="Awaiting sign-off" actions={waiting} flush>
      {all.size === 0 && (
        <Empty title="Nothing awaits sign-off">
          <p>
            An experiment comes here when its model changes, if its suite has{' '}
            <code>{"gate: { signOff: 'modelChange' }"}</code>.
          </p>
        </Empty>
      )}
      {shown.current.map((experiment) => (
        <Awaiting key={experiment.id} {...experiment} />
      ))}
      {moreAwaiting > 0 && (
        <p className="awaiting muted">
          And {plural(moreAwaiting, 'older one')}, under <Link to="/experiments">Experiments</Link>.
        </p>
      )}
    </Card>
  );
}

const MEANING = {
  pass: 'Approving makes the gate pass.',
  fail: 'Approving will not make the gate pass.',
  inconclusive: 'Approving alone will not make the gate pass.',
};

function Awaiting(experiment: AwaitingSignOff): ReactNode {
  const { id, name, author, startedAt, why, accepted, changes, verdict, reasons, passRate } = experiment;
  return (
    <article className="stack awaiting" aria-label={`${name} ${shortId(id)}`}>
      <div className="row">
        <h3>
          <Link to={path`/experiments/${id}`}>{name}</Link>
        </h3>
        <span className="muted small">
          {shortId(id)} · run {author && `by ${author}`} on {dateTime(startedAt)}
        </span>
      </div>
      <dl className="named-facts">
        <dt>Why</dt>
        <dd className="said">{why.replace(/^./, (first) => first.toUpperCase())}</dd>
        <dt>Setup</dt>
        <dd>
          <ChangeList changes={changes.setup} />
        </dd>
        <dt>Code</dt>
        <dd>
          <ChangeList changes={changes.code} />
        </dd>
        <dt>Rest of the gate</dt>
        <dd>
          <Badge status={verdict} /> {passRate !== null && `${percent(passRate)} of its runs pass.`} {MEANING[verdict]}{' '}
          {accepted && changes.setup && (
            <Link to={path`/experiments/${id}/compare?with=${accepted.experiment}`}>Compare with the accepted one</Link>
          )}
          {reasons.length > 0 && <ChangeList changes={reasons} />}
        </dd>
      </dl>
      <SignOff experiment={id} />
    </article>
  );
}
