import type { ReactNode } from 'react';
import type { ExplainResult } from '../../../src/browse/schema/again.ts';
import { Command } from '../../ui/command.tsx';
import { dollars, plural } from '../../ui/format.ts';
import { Card, TableHead } from '../../ui/page.tsx';
import { Empty } from '../../ui/states.tsx';
import { Callout } from '../../ui/status.tsx';
import { ChangeList, Changes } from './changes.tsx';
import type { ViewProps } from './tab.tsx';

const TITLES: Record<ExplainResult['cause'], string> = {
  code: 'The cause is a change in the code',
  setup: 'The cause is a change in the setup',
  data: 'The cause is a change in the data',
  several: 'Several changes are the cause',
  noise: 'It is noise: the outcome varies from run to run',
  none: 'The outcome has not changed',
  unknown: 'The cause is not known',
};

export function ExplainView({ result, run, suiteFlag }: ViewProps<ExplainResult>): ReactNode {
  const { cause, reason, differences, notes, recordedOutcome } = result;
  const { code, setup, model, data } = differences;
  return (
    <>
      <Callout tone={cause === 'unknown' ? 'warn' : 'plain'} title={TITLES[cause]}>
        <p className="said">{reason}</p>
        {notes.length > 0 && <ChangeList changes={notes} />}
      </Callout>
      <div className="columns">
        <Swaps {...result} />
        <Card title="What differs between then and now">
          <Changes of={{ Code: code, Setup: setup, Model: model, Data: data }} />
        </Card>
      </div>
      {cause === 'data' && recordedOutcome === 'fail' && (
        <Card title="The failure is hidden, not fixed">
          <p>It comes back with the old data. Keep it as a test that needs no database:</p>
          <Command words={['pin', run, ...suiteFlag]} />
        </Card>
      )}
    </>
  );
}

function Swaps({ swaps, recordedOutcome, spend }: ExplainResult): ReactNode {
  const calls =
    spend.modelCalls > 0 ? ` · ${plural(spend.modelCalls, 'model call')} · cost ${dollars(spend.cost)}` : '';
  const took = <span className="muted small">{plural(spend.runs, 'run') + calls}</span>;
  return (
    <Card title="What was tried" actions={took} flush>
      {swaps.length === 0 ? (
        <Empty title="Nothing could be swapped" />
      ) : (
        <table className="swaps">
          <TableHead names={['Swap', `${recordedOutcome === 'pass' ? 'Passes' : 'Fails'} as it did`]} />
          <tbody>
            {swaps.map(({ restored, undone, same, runs, obstacle }) => (
              <tr key={JSON.stringify([restored, undone])}>
                <th scope="row" className="said">
                  {swapText(restored, undone)}
                </th>
                <td>
                  {obstacle ? (
                    <span className="said">Not judged: {obstacle}</span>
                  ) : (
                    <span className="share">
                      <span className="share-bar" aria-hidden="true">
                        <span style={{ width: `${(100 * same) / runs}%` }} />
                      </span>
                      {same} of {runs}
                    </span>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Card>
  );
}

function swapText(restored: string[], undone: string[]): string {
  if (restored.length > 0) return `With the ${restored.join(', ')} as then`;
  return undone.length > 0 ? `Undoing only: ${undone.join('; ')}` : 'Everything as it is today';
}
