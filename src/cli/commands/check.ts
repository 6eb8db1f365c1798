import { loadWithoutWriting } from '../../capture/scratch.ts';
import { badInput } from '../../core/errors.ts';
import { storeLocation } from '../../store/location.ts';
import { loadSuite } from '../../suite/load.ts';
import { recheck } from '../../suite/recheck.ts';
import { Spend } from '../../suite/spend.ts';
import { catchStrayErrors } from '../../suite/stray-errors.ts';
import { type GateOptions, Gating, tallyFor } from '../gating.ts';
import { LiveReport } from '../live-report.ts';
import type { Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export default async function check(
  output: Output,
  name: string,
  path: string,
  options: GateOptions & { cache: boolean },
): Promise<number> {
  const location = storeLocation(options.store);
  const experiment = await withStore(location, 'read', (store) => store.findExperiment(name));
  const gating = await Gating.prepare(options, location);
  return withStore(location, 'write', async (store) => {
    loadWithoutWriting('inspect');
    const { suite } = await loadSuite(path);
    if (!suite.checks?.length)
      throw badInput(`${path} has no top-level checks. Add some beside its name: checks: [ … ].`);

    await gating.tallyBaseline(
      store,
      suite.checks.map((each) => each.name),
    );
    const gate = gating.gate(suite.gate);
    const tally = tallyFor(gate);
    const spend = new Spend();
    const report = new LiveReport(output, tally, experiment.planned);
    catchStrayErrors((message) => report.warn(message));
    const judge = options.cache ? suite.judge : { ...suite.judge, cache: false };
    await recheck(store, experiment.id, { ...suite, judge }, (result) => {
      spend.addChecks(result.scores);
      report.add(result);
    }).finally(() => report.finish(experiment.id));
    await gating.readStanding(store, experiment, gate);
    const code = gating.conclude(output, { experiment, tally, gate, spend });
    await gating.writeHtml(output, store);
    return code;
  });
}
