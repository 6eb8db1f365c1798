import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { agents, checks, match, probes } from '../src/index.ts';
import { validateSuite } from '../src/suite/validate.ts';
import { PROMPTFOO_TYPES } from '../src/suite/yaml/promptfoo.ts';
import { suiteSchema } from '../src/suite/yaml/suite.ts';
import { ROOT } from './support/project.ts';
import { readSuite } from './support/yaml.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const schema = JSON.parse(read('suite.schema.json'));
const validate = new Ajv({ allowUnionTypes: true, strictTypes: false, strictTuples: false }).compile(schema);
const { definitions, properties } = schema;
const calls = definitions.checkMapping.anyOf[1].properties;
const GUIDE = read('docs/yaml.md');
const SAMPLES = [...GUIDE.matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) =>
  /^name:/m.test(text) ? text : `name: s\n${text}`,
);

test('the shipped schema is up to date; if not, run node scripts/suite-schema.mjs', () => {
  expect(schema).toEqual(suiteSchema());
  const { files, exports } = JSON.parse(read('package.json'));
  expect([files.includes('suite.schema.json'), exports['./suite.schema.json']]).toEqual([true, './suite.schema.json']);
});

test('it has every check, match helper, probe and adapter, and a description of every field', () => {
  const text = JSON.stringify(schema);
  expect(Object.keys(calls).sort()).toEqual(Object.keys(checks).sort());
  for (const name of Object.keys(match)) expect(text).toContain(`"match.${name}":`);
  expect(definitions.probe.anyOf.map((kind) => kind.properties.probe.enum[0]).sort()).toEqual(
    Object.keys(probes).sort(),
  );
  expect(Object.keys(properties.agent.anyOf[0].properties).sort()).toEqual(Object.keys(agents).sort());
  const undescribed = [];
  JSON.parse(text, (key, value) => {
    if (key === 'properties') undescribed.push(...Object.keys(value).filter((name) => !value[name].description));
    return value;
  });
  expect(undescribed).toEqual([]);
});

/** The names that an error about an unknown one lists, or undefined if there is no such error. */
function namesListedBy(work) {
  try {
    work();
  } catch (error) {
    return /(?:The fields are|It takes) (.*?)(?:, as in|\.$)/.exec(error.message)?.[1].split(', ');
  }
}
const UNKNOWN = { zzzzzzzzzzzzzzzzzzzz: 1 };

test("it has every field that the suite's rules know", () => {
  const known = (fields) => namesListedBy(() => validateSuite({ name: 's', ...fields }));
  expect(Object.keys(properties).sort()).toEqual([...known(UNKNOWN), 'assert', 'personas', 'sources'].sort());
  expect(Object.keys(definitions.case.properties).sort()).toEqual([...known({ cases: [UNKNOWN] }), 'assert'].sort());
  for (const part of ['gate', 'judge', 'tester', 'explore', 'monitor'])
    expect(Object.keys(properties[part].properties).sort()).toEqual(known({ [part]: UNKNOWN }).sort());
});

test('it has every option that a check knows', () => {
  const leading = [[], ['a'], [1], [['a']], ['a', 'b'], ['a', {}]];
  let compared = 0;
  for (const [name, make] of Object.entries(checks)) {
    const options = leading.map((args) => namesListedBy(() => make(...args, UNKNOWN))).find(Boolean) ?? [];
    for (const option of options) expect(JSON.stringify(calls[name]), name).toContain(`"${option}":{"description"`);
    compared += options.length;
  }
  expect(compared).toBeGreaterThan(80);
});

test("it accepts the docs' and the examples' YAML, and a file of cases", () => {
  const examples = readdirSync(join(ROOT, 'examples'), { recursive: true }).filter((path) => path.endsWith('.yaml'));
  expect(Math.min(examples.length, SAMPLES.length)).toBeGreaterThan(0);
  const cases = '- { id: 7, like: a, user: { name: x, traits: [angry], goal: g }, turns: [simulate: true], skip: [a] }';
  for (const text of [...SAMPLES, ...examples.map((path) => read(join('examples', path))), cases])
    expect(validate(parse(text)) ? null : validate.errors, text).toBeNull();
});

test("the docs' YAML also loads, and the docs name every promptfoo type", async () => {
  const own = "export const short = () => true, wholeCheck = { name: 'whole', evaluate: short };";
  for (const text of SAMPLES) await readSuite(text, { 'checks.js': own });
  for (const type of PROMPTFOO_TYPES) expect(GUIDE).toContain(`\`${type}\``);
});

test.each([
  'trails: 3',
  'trials: many',
  'gate: { passRate: 95 }',
  'agent: { http: { uri: x } }',
  'agent: { http: { url: x }, command: { run: y } }',
  'checks: [contians: x]',
  'checks: [contains]',
  'checks: [contains: [a, b]]',
  'checks: [{ contains: a, ignoreCase: true }]',
  'checks: [maxCost: lots]',
  'checks: [calledTool: [a, { time: 1 }]]',
  'checks: [calledTool: [a, { args: { match.partal: {} } }]]',
  'assert: [{ type: python }]',
  'assert: [{ type: contains, value: a, weight: 2 }]',
  'cases: [{ input: x }]',
  'cases: [{ id: a, input: x, vars: { assert: [] } }]',
  'cases: [{ id: a, user: { persona: angry } }]',
  'cases: [{ id: a, turns: [{ probe: toolLoop }] }]',
  'cases: [{ id: a, input: x, faults: [{ at: model, kind: slow }] }]',
])('it rejects %s, as loading does', async (line) => {
  expect(validate(parse(`name: s\n${line}`))).toBe(false);
  await expect(readSuite(`name: s\n${line}`)).rejects.toThrow('s.yaml, line 2: ');
});
