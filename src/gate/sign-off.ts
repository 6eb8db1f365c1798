import type { AcceptedModel, Experiment, Gate } from '../core/experiment.ts';
import { clip } from '../core/text.ts';
import type { Decision } from '../store/payloads.ts';
import { doubt, failure, type Objection } from './objection.ts';
import type { Tally } from './tally.ts';

/** What the store says about an experiment's sign-off. It is read beforehand, as giving a verdict never waits. */
export interface Standing {
  decision?: Decision;
  /** Absent for a suite's first experiment, which sets the model. */
  accepted?: AcceptedModel;
  /** It came in a bundle, so it cannot be decided on here. */
  imported?: boolean;
}

export interface SignOff {
  status: 'not-required' | 'pending' | Decision['verdict'];
  models: string[];
  accepted: AcceptedModel | null;
  decision: Decision | null;
}

/** How the objection of a pending sign-off starts. */
export const SIGN_OFF_NEEDED = 'sign-off is needed: ';

type Planned = Pick<Experiment, 'plan' | 'planned'>;

/** The agent's models as they named themselves. Where it ran and none was seen, the one that its setup names. */
export function modelsOf({ plan }: Pick<Experiment, 'plan'>, tally: Tally): string[] {
  const declared = plan?.setup.model;
  if (tally.models.size === 0 && typeof declared === 'string' && wasJudged(tally)) return [declared];
  return [...tally.models].sort();
}

function wasJudged({ total }: Tally): boolean {
  return total.pass + total.fail > 0;
}

/** Why an experiment needs sign-off, if it does. A model that cannot be seen is not known to be the same. */
export function modelChange(experiment: Planned, tally: Tally, accepted?: AcceptedModel): string | undefined {
  const models = modelsOf(experiment, tally);
  if (models.length === 0) return 'no model was seen, and setup.model names none';
  if (!accepted) return undefined;
  const now = clip(models.join(', '));
  if (accepted.models.length === 0)
    return `no accepted model is known to compare ${now} with, as experiment ${accepted.experiment} was erased, rejected or imported, or shows none`;
  // Part of a suite may well use only part of its models.
  const isWhole = experiment.plan?.whole !== false && tally.runs >= experiment.planned;
  const isSame =
    models.every((model) => accepted.models.includes(model)) && !(isWhole && models.length < accepted.models.length);
  return isSame
    ? undefined
    : `the model is ${now}, and was ${clip(accepted.models.join(', '))} in experiment ${accepted.experiment}`;
}

/** An approval only removes its own objection, so it cannot make a gate pass that fails for another reason. */
export function judgeSignOff(
  experiment: Planned,
  tally: Tally,
  gate: Gate,
  { decision, accepted }: Standing,
): { signOff: SignOff; objections: Objection[]; notes: string[] } | undefined {
  if (!gate.signOff && !decision) return undefined;
  const facts = { models: modelsOf(experiment, tally), accepted: accepted ?? null, decision: decision ?? null };
  if (decision) {
    const signOff = { status: decision.verdict, ...facts };
    return decision.verdict === 'approved'
      ? { signOff, objections: [], notes: [decisionText(decision)] }
      : { signOff, objections: failure(decisionText(decision)), notes: [] };
  }
  const change = modelChange(experiment, tally, accepted);
  if (change)
    return { signOff: { status: 'pending', ...facts }, objections: doubt(SIGN_OFF_NEEDED + change), notes: [] };
  const notes = accepted
    ? []
    : ['no sign-off is needed: there is no baseline or earlier experiment to compare the model with'];
  return { signOff: { status: 'not-required', ...facts }, objections: [], notes };
}

export function decisionText({ verdict, actor, decidedAt, reason }: Decision): string {
  return `${verdict} by ${clip(actor)} at ${clip(decidedAt)}${reason && `: ${clip(reason, 240)}`}`;
}
