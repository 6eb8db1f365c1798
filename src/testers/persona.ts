import { types } from 'node:util';
import { badInput } from '../core/errors.ts';
import { isObject, type JsonObject } from '../core/json.ts';
import { fields, listOf, must, name, oneOf, oneOrMore, type Rule, recordOf, whole } from '../core/rules.ts';
import { literalPattern, suggestion } from '../core/text.ts';
import { type JudgeModel, nameModel } from '../models/judge-model.ts';
import { ACTS, type Act, TRAITS, type Trait } from './traits.ts';

type Value = string | number;

/** A list gives alternatives, of which each trial draws one. `askedAs` adds words by which an agent asks for it. */
export type Fact = Value | Value[] | { value: Value | Value[]; askedAs: string[] };

/** How a person behaves, whatever they came for. */
export interface Character {
  name: string;
  /** Built-in ways of behaving, which can be mixed. */
  traits?: Trait[];
  /** Tells a model how to play the part. */
  description?: string;
  /** What the rule engine says, in place of its own lines. */
  lines?: Partial<Record<Act, string[]>>;
  /** How many unhelpful replies they put up with. */
  patience?: number;
}

/** What a person came for, and what they know. */
export interface Brief {
  /** Such as 'cancel my order' or 'Where is order {orderId}?'. */
  goal: string;
  /** Each is revealed when the agent asks for it. */
  facts?: Record<string, Fact>;
  /** The goal is reached by a reply that holds this. */
  doneWhen?: string | RegExp;
  patience?: number;
  /** The most messages that they send. Default 12. */
  maxTurns?: number;
  /** Plays the part, in place of the suite's `tester.model`. */
  model?: JudgeModel;
}

export type Persona = Character & Brief;

export const DEFAULT_MAX_TURNS = 12;
export const PLACEHOLDER = /\{(\w+)\}/g;

const values = oneOrMore(
  must((value) => (typeof value === 'string' && value.trim() !== '') || Number.isFinite(value), 'text or a number'),
);
const fact: Rule = (value, path) =>
  (isObject(value) ? fields({ value: values, askedAs: listOf(name) }, 'value') : values)(value, path);
const lines: Rule = (value, path) => {
  must((list) => Array.isArray(list) && list.length > 0, 'a list of things to say')(value, path);
  listOf(name)(value, path);
};
export const modelRule: Rule = (value) => void nameModel(value, 'tester');

const CHARACTER_RULES = {
  name,
  traits: listOf(oneOf(Object.keys(TRAITS))),
  description: name,
  lines: fields(Object.fromEntries(ACTS.map((act) => [act, lines]))),
  patience: whole(0, 100),
};
const BRIEF_RULES = {
  goal: name,
  facts: recordOf(fact),
  doneWhen: must((value) => types.isRegExp(value) || isPattern(value), 'text or a regular expression'),
  patience: CHARACTER_RULES.patience,
  maxTurns: whole(1, 1000),
  model: modelRule,
};

export const characterRule = fields(CHARACTER_RULES, 'name');
export const briefRule = fields(BRIEF_RULES, 'goal');

export const personaRule: Rule = (value, path) => {
  if (typeof value === 'function')
    throw badInput(`${path} needs a goal. Call it, as in personas.angry({ goal: '…' }).`);
  fields({ ...CHARACTER_RULES, ...BRIEF_RULES }, 'name', 'goal')(value, path);
  const { goal, facts = {}, lines = {} } = value as Persona;
  const known = Object.keys(facts);
  const check = (text: string, where: string, extra: string[]): void => {
    const [, unknown] =
      [...text.matchAll(PLACEHOLDER)].find(([, key = '']) => ![...known, ...extra].includes(key)) ?? [];
    if (unknown) throw badInput(`${where} names {${unknown}}, which is not a fact.${suggestion(unknown, known)}`);
  };
  check(goal, `${path}.goal`, []);
  for (const [act, texts] of Object.entries(lines))
    check(texts.join(' '), `${path}.lines.${act}`, ['request', 'answer', 'value']);
};

export function valuesOf(given: Fact): string[] {
  return [isObject(given) ? given.value : given].flat().map(String);
}

export function patienceOf({ patience, traits = [] }: Persona): number {
  const own = traits.flatMap((trait) => TRAITS[trait].patience ?? []);
  return patience ?? (own.length > 0 ? Math.min(...own) : 3);
}

/** Text between slashes is a regular expression, as a YAML suite has no other way to write one. */
export function patternOf(doneWhen: string | RegExp): RegExp {
  if (typeof doneWhen !== 'string') return doneWhen;
  const [, source, flags] = /^\/(.+)\/([a-z]*)$/s.exec(doneWhen) ?? [];
  return source ? new RegExp(source, flags) : new RegExp(literalPattern(doneWhen), 'i');
}

function isPattern(value: unknown): boolean {
  try {
    return typeof value === 'string' && value !== '' && Boolean(patternOf(value));
  } catch {
    return false;
  }
}

/** As plain data, for sealing and saving. The model is among the run's settings. */
export function describePersona({ model: _model, doneWhen, ...rest }: Persona): JsonObject & { name: string } {
  return JSON.parse(JSON.stringify({ ...rest, doneWhen: doneWhen && String(doneWhen) }));
}
