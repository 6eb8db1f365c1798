import { types } from 'node:util';
import { isCheck } from '../checks/check.ts';
import { badInput } from '../core/errors.ts';
import { isObject } from '../core/json.ts';
import {
  between,
  dollars,
  fields,
  listOf,
  must,
  name,
  object,
  oneOrMore,
  type Rule,
  recordOf,
  share,
  text,
  whole,
} from '../core/rules.ts';
import { grouped, quote, suggestion } from '../core/text.ts';
import { modelRule, personaRule } from '../testers/persona.ts';
import { isProbe } from '../testers/probes/probe.ts';
import { faultRule, isSimulated, saysSomething, turnRule } from '../testers/scenario.ts';
import { checksOf, peersOf, type ResolvedSuite, resolveCases } from './cases.ts';
import type { Case } from './suite.ts';

const MAX_CASES = 1_000_000;
const MAX_MESSAGES = 1000;

const check = must(isCheck, "a check such as checks.isJson() or checks.custom('name', (run) => …)");

const holdsOnly = (value: unknown, ...keys: string[]): boolean =>
  isObject(value) && keys.includes(Object.keys(value).join());
const reply = must((value) => holdsOnly(value, 'value', 'error'), '{ value }, { error } or a { sequence } of those');
const mock: Rule = (value, path) =>
  holdsOnly(value, 'sequence')
    ? listOf(reply)((value as { sequence: unknown }).sequence, `${path}.sequence`)
    : reply(value, path);

const caseFields = fields(
  {
    id: name,
    category: name,
    input: text,
    turns: listOf(turnRule),
    user: oneOrMore(personaRule),
    faults: listOf(faultRule),
    subject: oneOrMore((value, path) => (Number.isSafeInteger(value) ? undefined : name(value, path))),
    like: name,
    skip: listOf(name),
    vars: object,
    mocks: recordOf(mock),
    checks: listOf(check),
  },
  'id',
);
export const caseRule: Rule = (value, path) => {
  caseFields(value, path);
  const { id, input, turns, user, vars } = value as Case;
  if (input !== undefined && turns) throw badInput(`${path} ("${id}") has both input and turns. Keep one of them.`);
  if (turns && turns.length > MAX_MESSAGES && turns.filter(saysSomething).length > MAX_MESSAGES)
    throw badInput(`${path} ("${id}") is over the limit of ${grouped(MAX_MESSAGES)} messages. Split it into cases.`);
  if (input === undefined && !user && !turns?.some(saysSomething))
    throw badInput(`${path} ("${id}") says nothing to the agent. Give it input, turns or a user.`);
  if (!user && turns?.some(isSimulated))
    throw badInput(`${path} ("${id}") has simulated turns and nobody to play them. Give it a user.`);
  if (isCheck(turns?.find((turn) => isCheck(turn) || saysSomething(turn))))
    throw badInput(`${path} ("${id}") has a check before its first message. Put it after the turn that it judges.`);
  if (Array.isArray(vars?.checks) && vars.checks.some((item) => typeof item?.evaluate === 'function')) {
    throw badInput(`${path} ("${id}") has its checks inside vars, where they never run. Move them beside vars.`);
  }
};

const price = fields({ input: dollars, output: dollars, cacheRead: dollars, cacheWrite: dollars }, 'input', 'output');

/** The settings that a command-line flag can also give. */
export const SETTING_RULES = {
  trials: whole(1, 1_000_000),
  concurrency: whole(1, 10_000),
  seed: whole(0, Number.MAX_SAFE_INTEGER),
  timeoutMs: whole(1, 86_400_000),
  retries: whole(0, 100),
  maxCost: dollars,
} satisfies Record<string, Rule>;

const increase = must(between(0, 1000), 'a share such as 0.2, for a rise of 20%');
const least = must(Number.isFinite, 'a number');
const yesOrNo = must((value) => typeof value === 'boolean', 'true or false');

/** The parts of the gate that a flag can also give. */
export const GATE_FLAG_RULES = {
  passRate: share,
  categoryPassRate: share,
  casePassRate: share,
  confidence: must(between(0.5, 0.9999), 'a level from 0.5 to 0.9999, such as 0.95'),
  maxErrorRate: share,
  maxCostIncrease: increase,
  maxLatencyIncrease: increase,
} satisfies Record<string, Rule>;

const byK: Rule = (value, path) => {
  recordOf(share)(value, path);
  for (const k of Object.keys(value as object)) whole(1, 100)(Number(k) || k, `each k in ${path}`);
};
const gate = fields({
  ...GATE_FLAG_RULES,
  categories: recordOf(share),
  cases: recordOf(share),
  scores: recordOf((value, path) =>
    (isObject(value) ? fields({ mean: least, categoryMean: least, caseMean: least }) : least)(value, path),
  ),
  passHatK: byK,
  passAtK: byK,
  alpha: must(between(0.0001, 0.5), 'a level from 0.0001 to 0.5, such as 0.05'),
  categoryGuard: yesOrNo,
  signOff: must((value) => value === 'modelChange', "'modelChange'"),
});

const isDate = (value: unknown): boolean =>
  typeof value === 'string' && /^\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d))?$/.test(value) && Date.parse(value) >= 0;
const monitor = fields({
  service: name,
  since: must(isDate, "a date such as '2026-03-01' or '2026-03-01T14:00Z'"),
  costly: listOf(name),
  sampleRate: share,
  passRate: share,
  checks: recordOf(share),
  minDrop: must(between(0.001, 1), 'a share from 0.001 to 1, such as 0.05'),
  minShift: must(between(1.05, 1000), 'a factor from 1.05 to 1000, such as 1.5'),
});

const suite = fields(
  {
    name,
    setup: object,
    agent: must((value) => typeof value === 'function', 'a function from { messages } to the reply'),
    cases: (value, path) => {
      if (Array.isArray(value) && value.length > MAX_CASES)
        throw badInput(`The suite is over the limit of ${grouped(MAX_CASES)} cases. Split it.`);
      listOf(caseRule)(value, path);
    },
    checks: listOf(check),
    ...SETTING_RULES,
    judge: fields({
      model: must(
        (value) => typeof value === 'string' || isObject(value),
        "an AI SDK model, or text such as 'openai:gpt-4o'",
      ),
      cache: yesOrNo,
      maxCost: dollars,
      maxCalls: whole(0, Number.MAX_SAFE_INTEGER),
    }),
    tester: fields({
      model: modelRule,
      temperature: must(between(0, 2), 'a number from 0 to 2'),
      maxOutputTokens: whole(1, 1_000_000),
      retries: whole(0, 10),
    }),
    explore: fields({
      turns: listOf((value, path) => (isProbe(value) ? turnRule : text)(value, path)),
      faults: listOf(faultRule),
      skip: listOf(name),
    }),
    prices: recordOf(price),
    volatile: listOf(
      must((value) => typeof value === 'string' || types.isRegExp(value), 'a regular expression or a field name'),
    ),
    gate,
    monitor,
  },
  'name',
);

export function validateSuite(value: unknown): ResolvedSuite {
  suite(value, '');
  const { cases } = value as ResolvedSuite;
  const positions = new Map<string, number>();
  for (const [index, { id }] of (cases ?? []).entries()) {
    if (positions.has(id))
      throw badInput(`cases[${index}] repeats the id "${id}" of cases[${positions.get(id)}]. Give each case its own.`);
    positions.set(id, index);
  }
  const resolved = { ...(value as ResolvedSuite), cases: cases && resolveCases(cases) };
  if (resolved.cases !== cases) checkFannedIds(resolved.cases ?? []);
  checkPeers(resolved);
  checkFloorNames(resolved);
  checkMonitoredNames(resolved);
  return resolved;
}

/** A misspelt name would leave a costly check running on every run, or a floor unwatched. */
function checkMonitoredNames({ monitor, checks = [] }: ResolvedSuite): void {
  const known = checks.map((check) => check.name);
  const named = { costly: monitor?.costly ?? [], checks: Object.keys(monitor?.checks ?? {}) };
  for (const [field, names] of Object.entries(named)) {
    const unknown = names.find((name) => !known.includes(name));
    if (unknown === undefined) continue;
    const hint = suggestion(unknown, known) || ` They are: ${known.map((name) => quote(name)).join(', ') || 'none'}.`;
    throw badInput(`monitor.${field} names "${unknown}", which is not one of the top-level checks.${hint}`);
  }
}

function checkFannedIds(cases: Case[]): void {
  const ids = new Set<string>();
  for (const { id } of cases) {
    if (ids.has(id)) throw badInput(`Two cases are named "${id}". Give each persona of a case its own name.`);
    ids.add(id);
  }
}

function checkPeers(suite: ResolvedSuite): void {
  if (!suite.cases?.some((testCase) => checksOf(suite, testCase).some(({ peer }) => peer !== undefined))) return;
  const lone = suite.cases?.find(({ id, checks }) => checks?.some(({ peer }) => peer === id));
  if (lone) throw badInput(`The case "${lone.id}" is compared with itself. Name another case.`);
  const waiting = new Map((suite.cases ?? []).map((testCase) => [testCase.id, peersOf(suite, testCase)]));
  for (const [id, peers] of waiting) {
    for (const peer of peers) {
      const compared = `The case "${id}" is compared with "${peer}"`;
      const further = waiting.get(peer);
      if (!further)
        throw badInput(`${compared}, which is not a case.${suggestion(peer, waiting.keys()) || ' Correct the id.'}`);
      if (further.length > 0)
        throw badInput(`${compared}, which is itself compared with "${further[0]}". Compare both with one case.`);
    }
  }
}

/** A floor for a misspelt name would never be applied. */
function checkFloorNames({ gate, cases }: ResolvedSuite): void {
  if (!cases) return;
  for (const [floors, field] of [
    ['categories', 'category'],
    ['cases', 'id'],
  ] as const) {
    if (!gate?.[floors]) continue;
    const known = new Set(cases.flatMap((testCase) => testCase[field] ?? []));
    const unknown = Object.keys(gate[floors]).find((name) => !known.has(name));
    if (unknown)
      throw badInput(
        `gate.${floors} names "${unknown}", which no case has.${suggestion(unknown, known) || ' Correct or remove it.'}`,
      );
  }
}
