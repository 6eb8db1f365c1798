import { tagOf } from '../core/codec.ts';
import { messageOf } from '../core/errors.ts';
import { isJsonObject, type Json, type JsonObject, tryParse } from '../core/json.ts';
import type { Step } from '../core/run.ts';
import { clip } from '../core/text.ts';

const FAILED_STATUS =
  /^(?:\w+[_ -])?(?:error|errored|fail|failed|failure|declined|denied|rejected|refused|forbidden|unauthori[sz]ed|unavailable|timeout|timed[_ -]?out|not[_ -]?found)$/i;
const ERROR_TEXT =
  /^\W*(?:\w*(?:error|exception)(?: \d+)?\s*(?:[:\]-]|$)|error (?!rate|count|log|code|free)|fail(?:ed|ure)(?::| to |$)|an error occurred|traceback \(|(?:http )?[45]\d\d (?:bad|unauth|forbid|not found|too many|internal|service|gateway))/i;

/**
 * How a call failed, in words that follow its name, or undefined if nothing shows that it did.
 * Given the run's `steps`, it also finds an HTTP error or an injected fault inside the call.
 */
export function failureOf(step: Partial<Step>, steps: readonly Step[] = []): string | undefined {
  if (step.error !== undefined) return `failed with ${said(step.error)}`;
  if (step.injected && step.injected !== 'instruction') return `met an injected ${step.injected} fault`;
  if (step.kind === 'http') return failedResponse(step.output);
  const result = failedResult(step.output);
  return result === undefined ? failureInside(step, steps) : `returned ${result}`;
}

function said(error: Json): string {
  const inner = tagOf(error) === 'error' ? (error as JsonObject).value : error;
  return `"${clip(messageOf(inner), 80)}"`;
}

function failedResponse(response: Json | undefined): string | undefined {
  if (!isJsonObject(response)) return undefined;
  if (Number(response.status) >= 400) return `got HTTP ${response.status}`;
  return response.ending === 'error' ? 'got a response that broke off' : undefined;
}

/** An imported run holds a result as text, which may spell JSON. */
function failedResult(output: Json | undefined): string | undefined {
  const result = typeof output === 'string' ? (tryParse(output) ?? output) : output;
  if (typeof result === 'string') return ERROR_TEXT.test(result) ? said(result) : undefined;
  if (!isJsonObject(result)) return undefined;
  if (tagOf(result) === 'error') return `the error ${said(result)}`;
  const error = [result.error, result.errors].find(holdsSomething);
  if (error !== undefined) return `the error ${said(error)}`;
  const flag =
    ['ok', 'success', 'succeeded'].find((key) => result[key] === false) ??
    ['isError', 'is_error', 'failed'].find((key) => result[key] === true) ??
    ['status', 'statusCode', 'status_code'].find((key) => isFailedStatus(result[key]));
  return flag && `${flag}: ${JSON.stringify(result[flag])}`;
}

function holdsSomething(value: Json | undefined): boolean {
  if (!value || tagOf(value) === 'undefined') return false;
  return typeof value !== 'object' || Object.keys(value).length > 0;
}

function isFailedStatus(status: Json | undefined): boolean {
  return /^[45]\d\d$/.test(String(status)) || (typeof status === 'string' && FAILED_STATUS.test(status));
}

/** Kept for each list of steps, as it is asked for once for every call. Between turns, the list still grows. */
const families = new WeakMap<readonly Step[], { count: number; children: Map<number | null, Step[]> }>();

/** In start order. */
function descendantsOf(id: number, steps: readonly Step[]): Step[] {
  const family = families.get(steps) ?? { count: 0, children: new Map<number | null, Step[]>() };
  families.set(steps, family);
  const { children } = family;
  for (const step of steps.slice(family.count)) {
    const siblings = children.get(step.parent) ?? [];
    children.set(step.parent, siblings);
    siblings.push(step);
  }
  family.count = steps.length;
  const found = new Set(children.get(id));
  for (const step of found) for (const child of children.get(step.id) ?? []) found.add(child);
  return [...found].sort((a, b) => a.id - b.id);
}

function failureInside({ id }: Partial<Step>, steps: readonly Step[]): string | undefined {
  if (id === undefined || steps.length === 0) return undefined;
  const effects = descendantsOf(id, steps).filter(({ kind }) => kind === 'http' || kind === 'query');
  for (const [index, effect] of effects.entries()) {
    const failure = effect.kind === 'http' || effect.injected ? failureOf(effect) : undefined;
    // A look-up that finds nothing, before a request that works, is how a tool checks first.
    const lookUp = isJsonObject(effect.input) && effect.input.method === 'GET';
    const recovered = (later: Step): boolean => (lookUp || later.name === effect.name) && !failureOf(later);
    if (failure && !effects.slice(index + 1).some(recovered)) return `${failure} at ${clip(effect.name, 60)}`;
  }
  return undefined;
}
