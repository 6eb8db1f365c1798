import { loadWithoutWriting } from '../../capture/scratch.ts';
import { badInput } from '../../core/errors.ts';
import { suggestion } from '../../core/text.ts';
import { storeLocation } from '../../store/location.ts';
import { loadSuite } from '../../suite/load.ts';
import { type GateOptions, Gating, tallyStored } from '../gating.ts';
import type { Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export default async function gateCommand(
  output: Output,
  name: string,
  options: GateOptions & { suite?: string; check?: string[] },
): Promise<number> {
  const location = storeLocation(options.store);
  const gating = await Gating.prepare(options, location, options.check);
  return withStore(location, 'read', async (store) => {
    const experiment = await store.findExperiment(name);
    loadWithoutWriting('inspect');
    const gate = gating.gate(options.suite ? (await loadSuite(options.suite)).suite.gate : experiment.plan?.gate);
    const tally = await tallyStored(store, experiment, gate, options.check);
    const unknown = options.check?.find((check) => !tally.total.checks?.has(check));
    if (unknown !== undefined) {
      const known = (await tallyStored(store, experiment, null)).total.checks?.keys() ?? [];
      throw badInput(
        `No run of experiment ${experiment.id} has a score from "${unknown}".${suggestion(unknown, known) || ' Correct --check.'}`,
      );
    }
    await gating.readStanding(store, experiment, gate);
    const code = gating.conclude(output, { experiment, tally, gate });
    await gating.writeHtml(output, store);
    return code;
  });
}
