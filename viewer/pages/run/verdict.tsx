import { type ReactNode, useState } from 'react';
import { Link } from 'react-router';
import type { Place, RunDetail, ShownScore } from '../../../src/browse/schema/run-detail.ts';
import { AGENT_CHECK } from '../../../src/core/score.ts';
import { path } from '../../api.ts';
import { plural } from '../../ui/format.ts';
import { holds, RunLink } from '../../ui/links.tsx';
import { Badge, LOOKS } from '../../ui/status.tsx';
import { FoldButton, foldedStart, Value } from '../../ui/value.tsx';
import { MarkScore } from '../review/mark-score.tsx';
import { CheckSteps } from './check-steps.tsx';
import { type Selection, turnNumbers } from './selection.ts';

/** More than these would push the conversation off the screen. */
const SHOWN_AT_FIRST = 3;

const BASIS: Record<Place['by'], string> = {
  check: 'The check points here',
  position: 'The check ran after this message',
  ending: 'The run ended in this step',
  quotation: 'The reason quotes this message, and no other',
};

const ENDINGS: Record<string, string> = {
  error: 'The agent crashed',
  timeout: 'The run timed out',
  interrupted: 'The run was interrupted',
  'tester-fault': 'The tester broke down',
};

interface Props {
  run: RunDetail;
  select(selection: Selection): void;
}

/** What failed and why. */
export function Verdict({ run, select }: Props): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const { scores, ending } = run;
  const objections = scores.filter(({ outcome }) => outcome !== 'pass' && outcome !== 'skipped');
  const first = objections.slice(0, SHOWN_AT_FIRST);
  const shown = showsAll ? scores : first;
  const cutShort = ENDINGS[ending.by];
  // Where no check objects to it, a crash is still the first thing to know.
  const endingLeads = cutShort !== undefined && objections.length === 0;
  return (
    <section
      className={`stack callout verdict tone-${endingLeads ? 'warn' : LOOKS[run.status].tone}`}
      aria-label="Checks"
    >
      <div className="row">
        <h2>{endingLeads ? `${cutShort}. ${headline(scores)}` : headline(scores)}</h2>
        {scores.length > first.length && (
          <button type="button" className="link small" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? 'Show fewer' : scores.length === 1 ? 'Show the check' : `Show all ${scores.length} checks`}
          </button>
        )}
        {scores.length === 0 && run.experiment !== null && (
          <span className="small muted">
            <code>inquest check EXPERIMENT SUITE</code> scores stored runs.
          </span>
        )}
      </div>
      {shown.length > 0 && (
        <ul className="plain-list">
          {shown.map((score) => (
            <ScoreLine key={score.check} score={score} run={run} select={select} />
          ))}
        </ul>
      )}
      {cutShort && !objections.some(({ check }) => check === AGENT_CHECK) && (
        <div>
          {!endingLeads && `${cutShort}: `}
          <Value inline value={ending.reason ?? 'No reason was recorded.'} />
        </div>
      )}
      {ending.stack && (
        <details className="small">
          <summary>Stack trace</summary>
          <Value value={ending.stack} />
        </details>
      )}
    </section>
  );
}

function headline(scores: readonly ShownScore[]): string {
  const [first] = scores;
  if (!first) return 'No check has scored this run';
  const alike = scores.filter(({ outcome }) => outcome === first.outcome).length;
  const verbs = {
    fail: 'failed',
    error: 'could not run',
    inconclusive: 'could not decide',
    pass: 'passed',
    skipped: 'did not apply',
  };
  return `${scores.length === 1 ? 'Its one check' : `${alike} of ${plural(scores.length, 'check')}`} ${verbs[first.outcome]}`;
}

function ScoreLine({ score, run, select }: Props & { score: ShownScore }): ReactNode {
  const [open, setOpen] = useState(false);
  const { check, outcome, reason, value, judge, peer, audit, place } = score;
  const pairs = audit && path`/audits/counterfactual/${audit}`;
  const start = foldedStart(reason, 300, 2);
  return (
    <li className="score">
      <Badge status={outcome} />
      <div>
        <strong className="said">{check}:</strong> <span className="said">{open ? reason : (start ?? reason)}</span>{' '}
        {start && <FoldButton open={open} length={reason.length} toggle={() => setOpen(!open)} />}{' '}
        <span className="small muted">
          {value !== undefined && `Score ${Number(value.toPrecision(3))}. `}
          {judge && `Judged by ${typeof judge.model === 'string' ? judge.model : 'a model'}. `}
          {peer && (
            <>
              Compared with run <RunLink id={peer} />.
            </>
          )}
        </span>
      </div>
      {pairs && holds(pairs) && (
        <Link to={pairs} className="small">
          See the pairs
        </Link>
      )}
      {place && (
        <button type="button" className="small" title={BASIS[place.by]} onClick={() => select(place)}>
          {placeName(run, place)}
        </button>
      )}
      <MarkScore run={run.id} check={check} outcome={outcome} />
      <CheckSteps run={run.id} score={score} />
    </li>
  );
}

function placeName({ messages }: RunDetail, { step, message = 0 }: Place): string {
  if (step !== undefined) return `Go to step ${step}`;
  const turn = turnNumbers(messages)[message];
  return turn ? `Go to turn ${turn}` : 'Go to the message';
}
