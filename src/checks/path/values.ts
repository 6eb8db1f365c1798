import { types } from 'node:util';
import { isThenable } from '../../capture/boundary.ts';
import { decode, encode, TAG, tagOf } from '../../core/codec.ts';
import { preview } from '../../core/difference.ts';
import { badInput } from '../../core/errors.ts';
import { canonical, isJsonObject, isObject, type Json } from '../../core/json.ts';
import { allFit, indexesWhere } from './pairing.ts';
import { allOf, type Truth } from './truth.ts';

// biome-ignore lint/suspicious/noExplicitAny: lets an unannotated `(amount) => amount > 0` type-check.
type Predicate = (value: any) => unknown;

/** A value to equal. Any part of it may be a regular expression, a predicate or one of `match`'s helpers. */
export type Expected =
  | Predicate
  | { [field: string]: Expected }
  | Expected[]
  | object
  | string
  | number
  | bigint
  | boolean
  | null
  | undefined;

export interface ValueMatcher {
  readonly label: string;
  /** @internal Takes an encoded value, or undefined for one that is absent. With `open`, objects at any depth may have other fields. */
  test(value: Json | undefined, open?: boolean): Truth;
}

const MARK = Symbol.for('agent-inquest.value-matcher');

/** Any value that is there, even null. */
export function anything(): ValueMatcher {
  return Object.assign({ label: 'anything()', test: (value: Json | undefined) => isPresent(value) }, { [MARK]: true });
}

/** An object that has these fields, and perhaps others. */
export function partial(fields: { [field: string]: Expected }): ValueMatcher {
  if (!isPlain(fields)) throw badInput('match.partial() takes an object, as in match.partial({ id: 7 }).');
  const { label, test } = objectOf(fields, true);
  return matcher(`partial(${label})`, test);
}

/** A list of these items in any order. An item that is given twice must be there twice. */
export function set(items: readonly Expected[]): ValueMatcher {
  if (!Array.isArray(items)) throw badInput('match.set() takes a list, as in match.set([1, 2]).');
  const wanted = items.map(matcherOf);
  return matcher(`set(${labelOf(wanted)})`, (value, open) => {
    const list = isJsonObject(value) && tagOf(value) === 'set' ? value.value : value;
    if (!Array.isArray(list) || list.length !== wanted.length) return false;
    const truths = wanted.map(({ test }) => list.map((item) => test(item, open)));
    if (allFit(truths.map((row) => indexesWhere(row, (truth) => truth === true)))) return true;
    return allFit(truths.map((row) => indexesWhere(row, (truth) => truth !== false))) ? null : false;
  });
}

export function matcherOf(expected: Expected): ValueMatcher {
  if (isObject(expected) && MARK in expected) return expected as unknown as ValueMatcher;
  if (expected === undefined) return matcher('undefined', (value) => !isPresent(value));
  if (typeof expected === 'function') return satisfying(expected as Predicate);
  if (types.isRegExp(expected))
    return matcher(String(expected), (value) => typeof value === 'string' && value.search(expected) >= 0);
  if (Array.isArray(expected)) return listOf(expected.map(matcherOf));
  if (isPlain(expected) && !(TAG in expected)) return objectOf(expected, false);
  // What comes from a run's own vars or metadata is encoded already.
  const encoded = isPlain(expected) ? (expected as Json) : encode(expected, 'The expected value');
  const text = canonical(encoded);
  return matcher(preview(encoded, text.length + 2), (value) => value !== undefined && canonical(value) === text);
}

export function holdsUnrecorded(value: Json | undefined): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return tagOf(value) === 'unrecorded' || Object.values(value).some(holdsUnrecorded);
}

function matcher(label: string, test: ValueMatcher['test']): ValueMatcher {
  const known: ValueMatcher['test'] = (value, open) => (tagOf(value) === 'unrecorded' ? null : test(value, open));
  return Object.assign({ label, test: known }, { [MARK]: true });
}

function satisfying(predicate: Predicate): ValueMatcher {
  return matcher(String(predicate), (value) => {
    if (holdsUnrecorded(value)) return null;
    if (!isPresent(value)) return false;
    const verdict = predicate(decode(value));
    if (isThenable(verdict)) throw badInput('a predicate returned a promise; return true or false');
    return Boolean(verdict);
  });
}

function listOf(wanted: ValueMatcher[]): ValueMatcher {
  return matcher(
    labelOf(wanted),
    (value, open) =>
      Array.isArray(value) &&
      value.length === wanted.length &&
      allOf(wanted.map(({ test }, at) => test(value[at], open))),
  );
}

function objectOf(fields: Record<string, unknown>, allowsOthers: boolean): ValueMatcher {
  const wanted = new Map(Object.entries(fields).map(([key, field]) => [key, matcherOf(field as Expected)]));
  const label = `{ ${[...wanted].map(([key, field]) => `${key}: ${field.label}`).join(', ')} }`;
  return matcher(wanted.size === 0 ? '{}' : label, (value, open) => {
    if (!isJsonObject(value) || tagOf(value)) return false;
    if (!allowsOthers && !open && Object.keys(value).some((key) => !wanted.has(key) && isPresent(value[key])))
      return false;
    return allOf([...wanted].map(([key, { test }]) => test(Object.hasOwn(value, key) ? value[key] : undefined, open)));
  });
}

function labelOf(items: ValueMatcher[]): string {
  return `[${items.map(({ label }) => label).join(', ')}]`;
}

function isPresent(value: Json | undefined): value is Json {
  return value !== undefined && tagOf(value) !== 'undefined';
}

/** Also true of an object from another realm, such as Jest's sandbox. */
function isPlain(value: unknown): value is Record<string, unknown> {
  return isObject(value) && Object.getPrototypeOf(Object.getPrototypeOf(value) ?? Object.prototype) === null;
}
