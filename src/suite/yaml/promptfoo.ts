import type { Check } from '../../checks/check.ts';
import * as checks from '../../checks/index.ts';
import { describeCall } from '../../checks/invariants/arguments.ts';
import { badInput } from '../../core/errors.ts';
import { isObject, mapValues } from '../../core/json.ts';
import { suggestion } from '../../core/text.ts';
import { checkOfVars, fill, hasPlaceholder, PLACEHOLDER, type Vars } from './placeholders.ts';
import { javascript } from './promptfoo-javascript.ts';
import { containsJson, containsSome, exactly, isRefusal, levenshtein, schemaOf, startsWith } from './promptfoo-text.ts';

/** An assertion as promptfoo writes it. A `file://` value has already been read. */
export interface Assertion {
  type: string;
  value?: unknown;
  threshold?: number;
  metric?: string;
  provider?: string;
  config?: object;
}

const KEYS = ['value', 'threshold', 'provider', 'config'] as const;
type Key = (typeof KEYS)[number];
/** The keys that a type takes, where `?` marks one that may be left out, and the check that it stands for. */
type Translation = [keys: (Key | `${Key}?`)[], build: (assertion: Assertion) => Check];

const GRADED = ['threshold?', 'provider?'] as const;
const FACTUAL =
  'The last reply does not disagree with the reference answer in the background. It may say less or more.';

const TYPES: Record<string, Translation> = {
  equals: [
    ['value'],
    ({ value }) => (typeof value === 'object' ? checks.equals(value as never) : exactly(textOf(value))),
  ],
  contains: [['value'], ({ value }) => checks.contains(textOf(value))],
  icontains: [['value'], ({ value }) => checks.contains(textOf(value), { ignoreCase: true })],
  'contains-any': [['value'], ({ value }) => containsSome('any', listOf(value), false)],
  'contains-all': [['value'], ({ value }) => containsSome('all', listOf(value), false)],
  'icontains-any': [['value'], ({ value }) => containsSome('any', listOf(value), true)],
  'icontains-all': [['value'], ({ value }) => containsSome('all', listOf(value), true)],
  'starts-with': [['value'], ({ value }) => startsWith(textOf(value))],
  regex: [['value'], ({ value }) => checks.matches(new RegExp(textOf(value)))],
  'is-json': [['value?'], ({ value }) => (value ? checks.matchesJsonSchema(schemaOf(value)) : checks.isJson())],
  'contains-json': [['value?'], ({ value }) => containsJson(value ? schemaOf(value) : undefined)],
  'is-refusal': [[], isRefusal],
  levenshtein: [['value', 'threshold?'], ({ value, threshold = 5 }) => levenshtein(textOf(value), threshold)],
  'word-count': [['value'], ({ value }) => checks.hasLength({ ...boundsOf(value), unit: 'words' })],
  latency: [['threshold'], ({ threshold }) => checks.maxLatencyMs(threshold as number)],
  cost: [['threshold'], ({ threshold }) => checks.maxCost(threshold as number)],
  javascript: [
    ['value', 'threshold?', 'config?'],
    ({ value, threshold, config }) => javascript(value, threshold, config),
  ],
  similar: [
    ['value', ...GRADED],
    ({ value, threshold, provider }) => checks.similarTo(textsOf(value), { threshold, embedder: modelOf(provider) }),
  ],
  'llm-rubric': [['value', ...GRADED], (given) => graded(given, given.threshold)],
  'g-eval': [['value', ...GRADED], (given) => graded(given, given.threshold ?? 0.7)],
  'model-graded-closedqa': [['value', 'provider?'], (given) => graded(given, undefined)],
  factuality: [
    ['value', 'provider?'],
    (given) => checks.rubric({ factual: FACTUAL }, { ...judgeOf(given), background: textOf(given.value) }),
  ],
  'answer-relevance': [[...GRADED], (given) => checks.answerRelevancy(judgeOf(given))],
  'context-faithfulness': [[...GRADED], (given) => withContext(checks.faithfulness, judgeOf(given))],
  'context-recall': [
    ['value', ...GRADED],
    (given) => withContext(checks.contextRecall, { ...judgeOf(given), reference: textOf(given.value) }),
  ],
};

export const PROMPTFOO_TYPES = Object.keys(TYPES);

/** Our nearest checks to types that we lack. They measure something else, so they do not stand in unasked. */
const NEAREST: Record<string, string> = {
  'context-relevance': 'contextPrecision',
  'finish-reason': 'terminated',
  'numeric-match': 'containsNumber',
  'trajectory:tool-used': 'calledTool',
  'trajectory:tool-args-match': 'calledTool',
  'trajectory:tool-sequence': 'sequence',
  'trajectory:step-count': 'maxSteps',
  'tool-call-f1': 'sequence',
};

/** The check that one of promptfoo's assertions stands for. Whatever it could not honour is refused. */
export function promptfooCheck(assertion: Assertion): Check {
  const { type: written, value, threshold, metric } = assertion;
  const type = String(written).replace(/^not-/, '');
  const [keys, build] = (Object.hasOwn(TYPES, type) && TYPES[type]) || refuseType(written, type);
  for (const key of KEYS) {
    const isGiven = assertion[key] !== undefined;
    if (!isGiven && keys.includes(key)) throw badInput(`${written} needs a ${key}.`);
    if (isGiven && !keys.includes(key) && !keys.includes(`${key}?`))
      throw badInput(`${written} does not use a ${key}. Remove it.`);
  }
  if (threshold !== undefined && !Number.isFinite(threshold)) throw badInput('threshold must be a number.');
  if (typeof value === 'function' && type !== 'javascript')
    throw badInput(`${written} cannot take its value from a function. Use the type javascript.`);

  const texts = textsIn(value);
  const logic = texts.map((text) => /\{\{.*?\}\}|\{%.*?%\}/.exec(text.replace(PLACEHOLDER, ''))?.[0]).find(Boolean);
  if (logic) throw badInput(`${logic} is Nunjucks, of which only a plain {{var}} is supported.`);
  const built = texts.some(hasPlaceholder)
    ? checkOfVars(describeCall(type, value).name, (vars) => build({ ...assertion, value: fillIn(value, vars) }))
    : build(assertion);
  const check = type === written ? built : checks.not(built);
  return { ...check, name: metric ?? check.name, source: describeCall(type, assertion).source };
}

function refuseType(written: string, type: string): never {
  const hint = Object.hasOwn(NEAREST, type)
    ? ` The nearest check is ${NEAREST[type]}.`
    : Object.hasOwn(checks, type)
      ? ` It is a check of ours: list it under checks, as ${type}: …`
      : suggestion(type, PROMPTFOO_TYPES) || ` The supported ones are ${PROMPTFOO_TYPES.join(', ')}.`;
  throw badInput(`The assertion type "${written}" is not supported.${hint}`);
}

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value];
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : [];
}

function fillIn(value: unknown, vars: Vars): unknown {
  if (Array.isArray(value)) return value.map((item) => fillIn(item, vars));
  if (isObject(value)) return mapValues(value, (item) => fillIn(item, vars));
  return typeof value === 'string' ? fill(value, vars) : value;
}

function textOf(value: unknown): string {
  if (typeof value === 'object' || value === undefined) throw badInput('value must be text here.');
  return String(value);
}

function textsOf(value: unknown): string | string[] {
  return Array.isArray(value) ? value.map(textOf) : textOf(value);
}

/** Text is split at the commas outside double quotes. */
function listOf(value: unknown): string[] {
  if (Array.isArray(value)) return value.map(textOf);
  const parts = [...textOf(value).matchAll(/\s*"((?:[^"\\]|\\.|"")*)"\s*(?=,|$)|[^,]+/g)];
  return parts.map(([bare, quoted]) => quoted?.replace(/\\(["\\])|"(")/g, '$1$2') ?? bare.trim()).filter(Boolean);
}

function boundsOf(value: unknown): object {
  return isObject(value) ? value : { min: Number(textOf(value)), max: Number(textOf(value)) };
}

/** promptfoo may name the API between the provider and the model. */
function modelOf(provider: string | undefined): never {
  return provider?.replace(/^(\w+):(chat|responses|messages|embeddings?):/, '$1:') as never;
}

function judgeOf({ threshold, provider }: Assertion): { threshold?: number; model?: never } {
  return { threshold, model: modelOf(provider) };
}

/** With a threshold the judge gives a score, and without one a verdict. */
function graded(given: Assertion, threshold: number | undefined): Check {
  const scale = threshold === undefined ? undefined : ([0, 1] as [number, number]);
  return checks.rubric(textsOf(given.value), { ...judgeOf(given), threshold, scale });
}

/** promptfoo keeps the documents in the var `context`. Without it, the run's retrieval steps are used. */
function withContext<Options>(make: (options: Options) => Check, options: Options): Check {
  const retrieved = make(options);
  const given = make({ ...options, contexts: (run: { vars: Vars }) => run.vars.context });
  return {
    ...retrieved,
    evaluate: (run, context) => (run.vars.context === undefined ? retrieved : given).evaluate(run, context),
  };
}
