import { whyNotDecide } from '../gate/decide.ts';
import type { Store } from '../store/store.ts';
import type { SignOffChoice } from './schema/review.ts';

/** What one person may decide on an experiment, by the rules that `decide` will hold them to. */
export async function signOffChoice(
  store: Store,
  name: string,
  { actor, mayApprove }: { actor: string | undefined; mayApprove: boolean },
): Promise<SignOffChoice> {
  const experiment = await store.findExperiment(name);
  const decision = (await store.decision(experiment.id)) ?? null;
  const none = { experiment: experiment.id, decision, allowed: [] };
  if (decision) return { ...none, obstacle: null };
  if (!mayApprove) return { ...none, obstacle: 'Deciding needs a token with the role approve, which yours lacks.' };
  if (actor === undefined)
    return { ...none, obstacle: 'Nothing says who you are. Serve with --tokens or INQUEST_ACTOR.' };
  const toBoth = await whyNotDecide(store, experiment, actor, 'rejected');
  if (toBoth) return { ...none, obstacle: toBoth };
  const obstacle = (await whyNotDecide(store, experiment, actor, 'approved')) ?? null;
  return { ...none, allowed: obstacle ? ['rejected'] : ['approved', 'rejected'], obstacle };
}
