import type { Gate } from '../../core/experiment.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Suite } from '../suite.ts';
import { agent } from './agent.ts';
import { CHECK_FIELDS, joinChecks, testCase } from './case.ts';
import { loaded } from './modules.ts';
import type { Place } from './place.ts';
import {
  about,
  amount,
  choice,
  DEFINITIONS,
  either,
  fields,
  flag,
  isMapping,
  listOf,
  object,
  oneOrMore,
  plain,
  recordOf,
  type Shape,
  share,
  text,
  textOrPattern,
  whole,
  withoutChecks,
} from './shapes.ts';
import { model } from './signatures.ts';
import { fault, probe } from './turns.ts';
import { personas } from './user.ts';

type Fields<T> = Record<keyof NonNullable<T>, Shape>;

const least = plain({ type: 'number' });
const means = fields({
  mean: about('Over all runs.', least),
  categoryMean: about('Within each category.', least),
  caseMean: about('Within each case.', least),
});
const GATE: Fields<Gate> = {
  passRate: about('The share of all runs that must pass.', share),
  categoryPassRate: about('The share that must pass within each category.', share),
  casePassRate: about('The share that must pass within each case.', share),
  categories: about('Floors of their own for some categories.', recordOf(share)),
  cases: about('Floors of their own for some cases.', recordOf(share)),
  scores: about('By check name: the least mean of its values.', recordOf(either(isMapping, means, least))),
  passHatK: about('By k: the least chance that all of k trials of a case pass.', recordOf(share)),
  passAtK: about('By k: the least chance that one of k trials of a case passes.', recordOf(share)),
  confidence: about('With this, passRate must hold for the whole interval at that confidence.', share),
  maxErrorRate: about('The share of runs that may be errors or inconclusive. Default 0.1.', share),
  alpha: about('Against a baseline: how often an unchanged agent may fail. Default 0.05.', share),
  categoryGuard: about('Against a baseline: whether one broken category fails the gate. Default true.', flag),
  maxCostIncrease: about('Against a baseline: how far the mean cost may rise. 0.2 is 20%.', amount),
  maxLatencyIncrease: about('Against a baseline: how far the mean latency may rise. 0.2 is 20%.', amount),
  signOff: about('When someone other than its author must approve an experiment.', choice(['modelChange'])),
};
const JUDGE: Fields<Suite['judge']> = {
  model,
  cache: about('Default true.', flag),
  maxCost: about('Stops judging once this many US dollars are spent.', amount),
  maxCalls: about('Stops judging after this many requests.', whole(0)),
};
const TESTER: Fields<Suite['tester']> = {
  model,
  temperature: about("Default: the provider's.", amount),
  maxOutputTokens: about('Default 1,000.', whole(1)),
  retries: about('How often a message that breaks role is asked for again. Default 2.', whole(0)),
};
const EXPLORE: Fields<Suite['explore']> = {
  turns: about('Messages and probes that it may add.', listOf(either(isMapping, probe, text))),
  faults: about('Faults that it may inject.', listOf(fault)),
  skip: about('The names of checks that it leaves out.', listOf(text)),
};
const MONITOR: Fields<Suite['monitor']> = {
  service: about('Only the runs of this service, or with this name in record(). Default: all.', text),
  since: about('A date. Runs sealed before it are passed over, so that what came after is the new normal.', text),
  costly: about('The names of the checks that run on a sample. Default: the judged ones.', listOf(text)),
  sampleRate: about('The share of runs in that sample. Default 0.1.', share),
  passRate: about('A floor for the pass rate of runs.', share),
  checks: about('Floors for single checks, by name.', recordOf(share)),
  minDrop: about('The least fall of a rate that is worth an alert. Default 0.05.', share),
  minShift: about('The least factor by which cost or latency must rise or fall. Default 1.5.', amount),
};
const price = fields(
  {
    input: about('For fresh input.', amount),
    output: about('For output.', amount),
    cacheRead: about('For input read from the cache.', amount),
    cacheWrite: about('For input written to the cache.', amount),
  },
  { required: ['input', 'output'] },
);

const caseFile = { ...text, schema: { type: 'string', pattern: '\\.([yY][aA]?[mM][lL]|[jJ][sS][oO][nN])$' } };
const cases = either((place) => place.string !== undefined, caseFile, listOf(either(isMapping, testCase, caseFile)));

const FIELDS: Record<keyof Suite | 'assert' | 'personas' | 'sources', Shape> = {
  name: about("The suite's name.", text),
  sources: about('Modules that open source()s, for the database checks and drift.', oneOrMore(loaded)),
  setup: about("The agent's configuration. It is sealed with each run.", withoutChecks(object)),
  agent: about("What is tested: an adapter, or a module's function such as ./agent.js or ./agent.ts#name.", agent),
  personas: about('Personas of your own, by name.', personas),
  cases: about('Cases, and paths of files that hold more.', cases),
  ...CHECK_FIELDS,
  trials: about('Runs of each case. Default 1.', whole(1)),
  concurrency: about('Trials at a time. Default 4.', whole(1)),
  seed: about('Drives the personas and random(). Default: a new one.', whole(0)),
  timeoutMs: about("The limit for one trial's conversation, and for each check. Default 120,000.", whole(1)),
  retries: about('How often a trial that a rate limit broke is started again. Default 2.', whole(0)),
  maxCost: about('US dollars. No trial starts once this much is spent.', amount),
  judge: about('The default model of judged checks, their cache and their budget.', fields(JUDGE)),
  tester: about('The model that plays personas. Without one, rules play them.', fields(TESTER)),
  explore: about('What inquest explore may add to a conversation.', fields(EXPLORE)),
  prices: about('US dollars per million tokens, for models that the price list lacks.', recordOf(price)),
  volatile: about('Names of fields, and /patterns/, that must not stop a replay.', listOf(textOrPattern)),
  gate: about('The floors behind the verdict. Without a gate, every run must pass.', fields(GATE)),
  monitor: about('How inquest serve --monitor checks incoming runs, and when it alerts.', fields(MONITOR)),
};

/** What to write for the top-level keys of a promptfoo configuration. */
const PROMPTFOO: Record<string, string> = {
  providers: 'agent (http, openai, command, python, browser or ./agent.js)',
  targets: 'agent (http, openai, command, python, browser or ./agent.js)',
  prompts: "an input in each case, such as 'Translate {{text}}'",
  tests: 'cases, each with an id, an input, and its vars and assert as they are',
  defaultTest: 'assert, beside name',
  redteam: 'probes among the turns of a case',
};
const INSTEAD = {
  description: 'Use name, or a comment.',
  evaluateOptions: 'Use trials, concurrency and timeoutMs.',
  env: 'Set the variables in the environment, and read them in the agent as {{env.NAME}}.',
  outputPath: 'Runs are sealed in the store. For a file, use --json.',
};
/** Keys that only hold anchors. */
const EXTENSION = /^x-/;

const suite = fields(FIELDS, { required: ['name'], instead: INSTEAD });

/** The suite as TypeScript would give it. Case files are still paths. */
export function translateSuite(place: Place): Record<string, unknown> {
  const { tree } = place;
  if (tree.kind !== 'map') {
    const hint = tree.kind === 'list' ? ' A list of cases goes to --cases, or under the cases of a suite.' : '';
    throw place.error(`A suite is a mapping with a name, an agent and cases.${hint}`);
  }
  const foreign = place.keys.filter((key) => Object.hasOwn(PROMPTFOO, key));
  if (foreign[0]) {
    const changes = foreign.map((key) => `for ${key}, ${PROMPTFOO[key]}`).join('; ');
    throw (place.field(foreign[0]) as Place).error(
      `This is written as a promptfoo configuration. Give it a name, and write: ${changes}. See docs/yaml.md.`,
    );
  }
  const own = place.holding({ ...tree, entries: new Map([...tree.entries].filter(([key]) => !EXTENSION.test(key))) });
  const { sources: _sources, personas: _personas, ...rest } = suite.read(own);
  return joinChecks(rest);
}

/** For editors. It also describes a file of cases, which is a list. */
export function suiteSchema(): JsonObject {
  const definitions: JsonObject = {};
  for (const [name, get] of DEFINITIONS) definitions[name] = get().schema;
  return {
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Inquest suite',
    description: 'A suite of tests for an AI agent, or a list of cases for one.',
    ...suite.schema,
    type: ['object', 'array'],
    patternProperties: { [EXTENSION.source]: { description: 'Ignored. A place for anchors.' } },
    items: testCase.schema,
    definitions,
  };
}
