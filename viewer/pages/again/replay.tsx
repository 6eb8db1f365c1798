import type { ReactNode } from 'react';
import type { ReplayResult, ReplaySide } from '../../../src/browse/schema/again.ts';
import { Command } from '../../ui/command.tsx';
import { plural } from '../../ui/format.ts';
import { Card, TableHead } from '../../ui/page.tsx';
import { Badge, Callout, LOOKS } from '../../ui/status.tsx';
import { ChangeList } from './changes.tsx';
import { Differences } from './differences.tsx';
import type { ViewProps } from './tab.tsx';
import { Turns } from './turns.tsx';

export function ReplayView({ result, run, suiteFlag }: ViewProps<ReplayResult>): ReactNode {
  const missed = result.divergences.find(({ kind }) => kind === 'miss')?.step?.kind;
  return (
    <>
      <Headline {...result} />
      {missed === 'model' && (
        <Card title="The recording cannot say what the model would answer">
          <p>A fork asks today's model, with the data as it was:</p>
          <Command words={['replay', run, ...suiteFlag, '--live', 'model']} />
        </Card>
      )}
      <Card title="Turn by turn" flush>
        <Turns {...result} />
      </Card>
      <Scores {...result} />
    </>
  );
}

function Headline({ reproduced, recorded, today, divergences, notes, code, setup }: ReplayResult): ReactNode {
  const [first] = divergences;
  const miss = divergences.find(({ kind }) => kind === 'miss');
  const word = reproduced ? 'Reproduced' : 'Diverged';
  const title =
    today.outcome === recorded.outcome
      ? `${word}, ${reproduced ? 'and' : 'though'} the outcome is still ${today.outcome}`
      : `${word}: the outcome was ${recorded.outcome}, and is now ${today.outcome}`;
  // A failure that comes back is no good news, and a fix that diverges is no bad news.
  const tone =
    today.outcome === 'pass' && !reproduced && recorded.outcome === 'pass' ? 'warn' : LOOKS[today.outcome].tone;
  const goToFirst = (): void => document.querySelector<HTMLElement>('.diverges')?.focus();
  const remarks = [
    ...(divergences.length > 1 ? [`It has ${plural(divergences.length - 1, 'later difference')}.`] : []),
    ...(miss ? ['A call has no recording, so the replay stopped there and the checks did not run.'] : []),
    ...(code?.length ? [`The code differs from the recording's: ${code.join('; ')}.`] : []),
    ...(setup?.length ? [`The recorded setup was used, not today's: ${setup.join('; ')}.`] : []),
    ...notes,
  ];
  return (
    <Callout tone={tone} title={title}>
      {reproduced && <p>Today's agent took the same steps and gave the same replies.</p>}
      {first && (
        <p className="said">
          First, {first.message}.{' '}
          <button type="button" className="link" onClick={goToFirst}>
            Go there
          </button>
        </p>
      )}
      {miss && miss !== first && <Differences title="Where it stopped" divergence={miss} />}
      {remarks.length > 0 && <ChangeList changes={remarks} />}
    </Callout>
  );
}

function Scores({ recorded, today }: ReplayResult): ReactNode {
  const scoreOf = ({ scores }: ReplaySide, name: string) => scores.find(({ check }) => check === name);
  const rank = (name: string): number => {
    const [then, now] = [scoreOf(recorded, name)?.outcome, scoreOf(today, name)?.outcome];
    return Number(then !== now) * 2 + Number(then !== 'pass' && then !== 'skipped');
  };
  const checks = [...new Set([...recorded.scores, ...today.scores].map(({ check }) => check))];
  if (checks.length === 0) return null;
  const cell = (side: ReplaySide, name: string): ReactNode => {
    const score = scoreOf(side, name);
    if (!score) return <span className="muted">Not run</span>;
    const isQuiet = score.outcome === 'pass' || score.outcome === 'skipped';
    return (
      <>
        <Badge status={score.outcome} /> {!isQuiet && <span className="said small">{score.reason}</span>}
      </>
    );
  };
  return (
    <Card title="Scores then and now" flush>
      <table className="then-now">
        <TableHead names={['Check', 'Recorded', 'Today']} />
        <tbody>
          {checks
            .sort((a, b) => rank(b) - rank(a))
            .map((name) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td>{cell(recorded, name)}</td>
                <td>{cell(today, name)}</td>
              </tr>
            ))}
        </tbody>
      </table>
    </Card>
  );
}
