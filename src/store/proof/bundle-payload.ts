import { isObject, tryParse } from '../../core/json.ts';
import { OUTCOMES, type Outcome } from '../../core/score.ts';
import { type Index, indexOf, readRunBody } from '../payloads.ts';

type Content = Record<string, unknown>;

// Anyone can sign a bundle, and a store cannot drop what it has sealed. So a payload must at least be one that leaves
// `verify` and `list` working.
const SHAPES: Record<string, (content: Content, body: string) => boolean> = {
  experiment: ({ id }) => isName(id),
  code: ({ hash, files }) => isName(hash) && isObject(files),
  run: isRun,
  attempt: isRun,
  scores: ({ run, scores }) => isName(run) && Array.isArray(scores) && scores.every(isScore),
  decision: ({ experiment, verdict, actor, reason, decidedAt }) =>
    (verdict === 'approved' || verdict === 'rejected') &&
    isName(experiment) &&
    [actor, reason, decidedAt].every((text) => typeof text === 'string'),
  mark: ({ id, run, check, outcome, expected, note, actor, markedAt }) =>
    [id, run].every(isName) &&
    [outcome, expected].every((each) => OUTCOMES.includes(each as Outcome)) &&
    [check, note, actor, markedAt].every((text) => typeof text === 'string') &&
    !Number.isNaN(Date.parse(markedAt as string)),
};

/** Where a payload from a bundle belongs in a store; undefined if it is not of a kind and shape that bundles hold. */
export function bundledIndex(kind: string, body: string): Index | undefined {
  const content = tryParse(body);
  if (!isObject(content) || !Object.hasOwn(SHAPES, kind)) return undefined;
  try {
    return SHAPES[kind]?.(content, body) ? indexOf(kind, content) : undefined;
  } catch {
    return undefined;
  }
}

function isRun(run: Content, body: string): boolean {
  if (!isName(run.id) || ![run.experiment, run.case].every((name) => name === null || isName(name))) return false;
  if (run.trial !== null && !Number.isSafeInteger(run.trial)) return false;
  const { messages, steps } = readRunBody(body);
  return messages.every(isObject) && steps.every(isObject);
}

function isScore(score: unknown): boolean {
  return isObject(score) && typeof score.check === 'string' && OUTCOMES.includes(score.outcome as Outcome);
}

function isName(value: unknown): boolean {
  return typeof value === 'string' && value.isWellFormed();
}
