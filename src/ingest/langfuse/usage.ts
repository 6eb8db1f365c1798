import { isJsonObject, type Json } from '../../core/json.ts';
import type { Usage } from '../../core/run.ts';
import { numberAt, objectOf } from '../traces/attributes.ts';
import { usageFrom } from '../traces/usage.ts';

// Langfuse's SDKs pass on whatever names the provider or the framework used.
const INPUT = /^(input(_?tokens)?|prompt_?token(s|_?count))$/i;
const OUTPUT = /^(output(_?tokens)?|(completion|candidates)_?token(s|_?count))$/i;
const TOTAL = /^total(_?token(s|_?count))?$/i;
const CACHE_READ = /cache_?read|cached/i;
const CACHE_WRITE = /cache_?(creation|write)[^.]*$/i;
const REASONING = /reasoning|thoughts/i;

/** The tokens in an observation's `usage_details`. */
export function usageIn(raw: Json | undefined, isEmbedding = false): Usage | undefined {
  const counts = countsIn(raw);
  const named = (name: RegExp): number | undefined => counts.find(([key]) => name.test(key))?.[1];
  const [input, output, total] = [INPUT, OUTPUT, TOTAL].map(named);
  if (raw === undefined || input === undefined) return undefined;
  const parts = { cacheRead: named(CACHE_READ), cacheWrite: named(CACHE_WRITE), reasoning: named(REASONING) };
  const given = output ?? (total === input || isEmbedding ? 0 : undefined);
  if (given === undefined) return undefined;

  // Langfuse's own kinds, such as input_cached_tokens, stand beside `input`. Some senders count them in it as well,
  // which their total gives away.
  const kinds = counts.filter(([key]) => !/\.|details/.test(key) && !INPUT.test(key) && !OUTPUT.test(key));
  const sum = (name: RegExp): number => kinds.reduce((all, [key, count]) => all + (name.test(key) ? count : 0), 0);
  const whole = { input: input + sum(/input/i), output: given + sum(/output/i) };
  const standBeside = total === undefined || total === whole.input + whole.output;
  return usageFrom({ ...parts, ...(standBeside ? whole : { input, output: given, total }) }, raw);
}

/** The dollars in its `cost_details`. */
export function costIn(raw: Json | undefined): number | undefined {
  const costs = countsIn(raw);
  if (costs.length === 0) return undefined;
  return numberAt(objectOf(raw), 'total') ?? costs.reduce((all, [, cost]) => all + cost, 0);
}

function countsIn(value: Json | undefined, prefix = ''): [string, number][] {
  const fields = objectOf(value);
  return Object.entries(fields).flatMap(([key, item]): [string, number][] => {
    if (isJsonObject(item)) return countsIn(item, `${prefix}${key}.`);
    const count = numberAt(fields, key);
    return count === undefined ? [] : [[prefix + key, count]];
  });
}
