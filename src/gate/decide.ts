import { maybeSamePerson, plainIdentity } from '../checks/approval/identity.ts';
import { badInput } from '../core/errors.ts';
import type { Experiment } from '../core/experiment.ts';
import { Secrets } from '../core/secrets.ts';
import { plural, quote } from '../core/text.ts';
import { type Decision, decisionPayload } from '../store/payloads.ts';
import type { Store } from '../store/store.ts';

export interface Decided {
  /** False when the experiment had been decided already. */
  recorded: boolean;
  /** The one that stands. */
  decision: Decision;
}

/** Seals a sign-off. The caller vouches for `actor`: the command takes the user's word, and a server would take a token's. */
export async function decide(
  store: Store,
  request: Pick<Decision, 'experiment' | 'verdict' | 'actor'> & { reason?: string },
): Promise<Decided> {
  const { verdict } = request;
  const actor = request.actor.trim();
  const reason = Secrets.fromEnvironment().redactText(request.reason?.trim() ?? '');
  if (plainIdentity(actor) === '') throw badInput('A decision needs an actor. Say who is deciding.');
  if (verdict === 'rejected' && reason === '') throw badInput('A rejection needs a reason. Say what is wrong.');

  const experiment = await store.findExperiment(request.experiment);
  const { id } = experiment;
  const earlier = await store.decision(id);
  if (earlier) return { recorded: false, decision: earlier };
  const obstacle = await whyNotDecide(store, experiment, actor, verdict);
  if (obstacle) throw badInput(obstacle);

  const decision = { experiment: id, verdict, actor, reason, decidedAt: new Date().toISOString() };
  if (await store.append(decisionPayload(decision))) return { recorded: true, decision };
  return { recorded: false, decision: (await store.decision(id)) as Decision };
}

/** Why this person may not give this verdict, if they may not. */
export async function whyNotDecide(
  store: Store,
  { id, author, planned }: Experiment,
  actor: string,
  verdict: Decision['verdict'],
): Promise<string | undefined> {
  // Its own store may have decided otherwise, and a bundle cannot show that it has not.
  if ((await store.importedExperiments()).has(id))
    return `Experiment ${id} was imported. Decide on it where it ran, then import a new bundle with --key.`;
  if (author !== undefined && maybeSamePerson(actor, author))
    return `${quote(author)} ran experiment ${id}, so ${quote(actor)} may not decide on it. Ask someone else.`;
  if (verdict === 'rejected') return undefined;
  // Runs that came later would be covered by an approval that never saw them.
  const finished = (await store.runIds(id)).length + (await store.erasedRuns(id)).length;
  return finished < planned
    ? `Experiment ${id} has only ${finished} of ${plural(planned, 'planned run')}. Finish it first.`
    : undefined;
}
