import { decide } from '../../gate/decide.ts';
import { decisionText } from '../../gate/sign-off.ts';
import { storeLocation } from '../../store/location.ts';
import type { Decision } from '../../store/payloads.ts';
import { actorOf } from '../actor-flag.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export interface DecisionOptions extends CommonOptions {
  actor?: string;
  reason?: string;
}

export default function approve(output: Output, name: string, options: DecisionOptions): Promise<number> {
  return signOff(output, name, 'approved', options);
}

export async function signOff(
  output: Output,
  name: string,
  verdict: Decision['verdict'],
  options: DecisionOptions,
): Promise<number> {
  const location = storeLocation(options.store);
  // Opening a store for writing would create one.
  const { id, author } = await withStore(location, 'read', (store) => store.findExperiment(name));
  const actor = await actorOf(options.actor);
  const request = { experiment: id, verdict, actor, reason: options.reason };
  const { recorded, decision } = await withStore(location, 'write', (store) => decide(store, request));
  if (recorded && author === undefined) output.warn(`Experiment ${id} names no author, so nobody could be refused.`);
  output.result({ recorded, ...decision }, () =>
    recorded
      ? [`Experiment ${id} was ${decisionText(decision)}`, `For its verdict: ${output.command('gate', id)}`]
      : [`Experiment ${id} is already decided, and nothing was recorded. It was ${decisionText(decision)}`],
  );
  return recorded ? EXIT.fine : EXIT.finding;
}
