import type { ReactNode } from 'react';
import type { ExperimentDetail } from '../../../src/browse/schema/experiments.ts';
import { path, report } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { count, dateTime, plural } from '../../ui/format.ts';
import { LinkIfHeld, RunLink } from '../../ui/links.tsx';
import { Badge, Callout, LOOKS } from '../../ui/status.tsx';
import { caseLabel, isUnfinished, Reasons } from './parts.tsx';

/** Nothing says that a process has stopped, so a run that began this recently stands for one that has not. */
const RECENT_MS = 5 * 60_000;

function titleOf(detail: ExperimentDetail): string {
  const { status, origin, awaitsSignOff } = detail;
  if (status === 'pass') return 'It passed the gate';
  if (status === 'fail') return 'It failed the gate';
  if (status === 'tampered') return 'Its evidence was tampered with';
  if (status === 'unchecked') return origin === 'import' ? 'No verdict yet' : 'This has no verdict';
  if (isUnfinished(detail)) return 'It has not finished, so there is no verdict yet';
  return awaitsSignOff ? 'It cannot pass until someone signs it off' : 'The gate cannot tell whether it passes';
}

export function Verdict({ detail }: { detail: ExperimentDetail }): ReactNode {
  const { id, status, origin, reasons, failures, command } = detail;
  const others = failures.total - failures.items.length;
  return (
    <Callout tone={LOOKS[status].tone} title={titleOf(detail)}>
      <Reasons reasons={reasons} />
      {isUnfinished(detail) && <Progress detail={detail} />}
      {origin === 'audit' && (
        <p>
          <LinkIfHeld to={path`/audits/counterfactual/${id}`}>See its pairs side by side</LinkIfHeld>
        </p>
      )}
      {failures.total > 0 && origin !== 'audit' && (
        <div className="failures">
          <h3>
            {plural(failures.total, 'case has', 'cases have')} a run that did not pass
            {others > 0 && (
              <span className="muted">: the worst {failures.items.length} here, and all in the grid below</span>
            )}
          </h3>
          {failures.items.map(({ name, status: own, objection }) => (
            <div key={name} className="failure">
              <Badge status={own} />
              <span>
                <RunLink id={objection?.run ?? ''}>{caseLabel(name)}</RunLink>
              </span>
              <span className="said muted">{objection?.text}</span>
            </div>
          ))}
        </div>
      )}
      {command && <Step label={status === 'tampered' ? 'See what changed' : 'The same verdict'} words={command} />}
      {status === 'unchecked' && origin === 'import' && <Step label="Score them" words={['check', id, 'SUITE']} />}
    </Callout>
  );
}

function Step({ label, words }: { label: string; words: string[] }): ReactNode {
  return (
    <div className="next-step">
      <span className="small muted">{label}</span>
      <Command words={words} />
    </div>
  );
}

function Progress({ detail }: { detail: ExperimentDetail }): ReactNode {
  const { id, finished, planned, lastRunAt, startedAt, file, baseline } = detail;
  const against = baseline?.isStored ? ['--baseline', baseline.id] : [];
  const last = lastRunAt ?? startedAt;
  const isQuiet = Date.now() - Date.parse(last) > RECENT_MS;
  return (
    <>
      <div className="row">
        <progress aria-label="Runs finished" value={finished} max={planned} />
        <span>
          {count(finished)} of {plural(planned, 'run')}.{' '}
          {isQuiet || report ? `None has begun since ${dateTime(last)}.` : 'This page follows as more finish.'}
        </span>
      </div>
      {file && <Step label="If it has stopped" words={['run', file, '--resume', '--experiment', id, ...against]} />}
    </>
  );
}
