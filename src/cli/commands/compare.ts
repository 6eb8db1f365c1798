import { codeChanges, setupChanges } from '../../core/changes.ts';
import { outcomeOf } from '../../core/score.ts';
import { clip, plural } from '../../core/text.ts';
import { lastTurn } from '../../monitor/shadow/last-turn.ts';
import { comparisonText } from '../../report/explain-view.ts';
import { colour } from '../../report/style.ts';
import { commonGround } from '../../reproduce/common-ground.ts';
import { compareRuns } from '../../reproduce/compare.ts';
import { isObserved } from '../../reproduce/observed.ts';
import { storeLocation } from '../../store/location.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export default function compare(output: Output, one: string, other: string, options: CommonOptions): Promise<number> {
  return withStore(storeLocation(options.store), 'read', async (store) => {
    const [first, second] = [await store.findRun(one), await store.findRun(other)];
    // A shadow played only the last turn of such a run.
    const isShadowed = second.run.forkOf === first.run.id && isObserved(first.run);
    const { runs, notes, isEmpty } = commonGround((isShadowed && lastTurn(first.run)) || first.run, second.run);
    const steps = compareRuns(...runs);
    const differing = steps.filter(({ status }) => status !== 'same').length;
    const [before, after] = [await store.code(first.run.code?.hash), await store.code(second.run.code?.hash)];
    const code = before && after ? codeChanges(before, after) : null;
    const setup = setupChanges(first.run.setup, second.run.setup);
    const outcomes = [outcomeOf(first.scores), outcomeOf(second.scores)];
    const same = differing === 0 && isEmpty ? null : differing === 0;
    const headline =
      differing > 0
        ? `${colour.red('DIFFERENT')} in ${plural(differing, 'place')}`
        : same
          ? colour.green('SAME')
          : colour.yellow('INCONCLUSIVE');
    output.result({ runIds: [first.run.id, second.run.id], same, outcomes, code, setup, steps, notes }, () => [
      `${headline}: - ${clip(first.run.id)} (${outcomes[0]}), + ${clip(second.run.id)} (${outcomes[1]})`,
      ...comparisonText(steps),
      ...notes.map((note) => `  note: ${note}`),
      `  code: ${code ? clip(code.join('; '), 300) || 'same' : 'not compared'} · setup: ${clip(setup.join('; '), 300) || 'same'}`,
    ]);
    return same === null ? EXIT.inconclusive : same ? EXIT.fine : EXIT.finding;
  });
}
