import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { IMPORTS, project } from './support/project.ts';

const suite = (fields) =>
  `${IMPORTS}\nexport default { name: 's', agent: () => 'Hi', cases: [{ id: 'a', input: 'x' }], ${fields} };`;
const CHAT = '{"messages":[{"role":"user","content":"Hi"},{"role":"assistant","content":"Hello"}]}\n';

test.each([
  ['run missing.ts', {}, /no suite at missing\.ts.*inquest init/],
  ['run notes.txt', { 'notes.txt': '' }, /notes\.txt is not a suite/],
  ['run s.ts', { 's.ts': 'const a = 1;\nconst b = ;' }, /s\.ts, line 2, failed to load/],
  ['run s.mjs', { 's.mjs': 'const a = 1;\nconst b = ;' }, /s\.mjs, line 2, failed to load/],
  ['run s.ts', { 's.ts': "type A = 1;\n\nthrow new Error('no key');" }, /s\.ts, line 3, failed to load: no key/],
  ['run s.mjs', { 's.mjs': "import 'not-installed';" }, /s\.mjs.*not-installed.*Install the package/],
  [
    'run s.mjs',
    { 's.mjs': "import { nothing } from 'agent-inquest'; nothing();" },
    /s\.mjs, line 1, failed to load.*nothing/,
  ],
  ['run s.mjs', { 's.mjs': 'export const suite = {};' }, /s\.mjs has no default export/],
  ['run s.ts', { 's.ts': 'export const suite = {};' }, /s\.ts has no default export/],
  ['run s.mjs', { 's.mjs': suite('trails: 3') }, /s\.mjs: trails is not a known field\. Did you mean "trials"/],
  ['run s.mjs', { 's.mjs': suite('cases: []') }, /s\.mjs has no cases/],
  ['run s.mjs', { 's.mjs': suite('agent: undefined') }, /s\.mjs: agent is missing/],
  ['run s.mjs', { 's.mjs': suite("cases: [{ id: 'a' }]") }, /cases\[0\] \("a"\).*input, turns or a user/],
  ['run s.mjs', { 's.mjs': suite("cases: [{ input: 'x' }]") }, /cases\[0\]\.id must be text/],
  [
    'run s.mjs',
    { 's.mjs': suite("cases: [{ id: 'a', input: 'x' }, { id: 'a', input: 'y' }]") },
    /cases\[1\] repeats the id "a"/,
  ],
  [
    'run s.mjs',
    { 's.mjs': suite("cases: [{ id: 'a', input: 'x', vars: { checks: [checks.isJson()] } }]") },
    /checks inside vars/,
  ],
  [
    'run s.mjs',
    { 's.mjs': suite('checks: [checks.isJson]') },
    /checks\[0\] must be a check such as checks\.isJson\(\)/,
  ],
  ['run s.mjs', { 's.mjs': suite('checks: [checks.contains()]') }, /s\.mjs, line 2,.*contains\(\) takes the text/],
  ['run s.mjs', { 's.mjs': suite('gate: { passRate: 95 }') }, /gate\.passRate must be a share from 0 to 1/],
  ['run s.mjs --case b', { 's.mjs': suite('') }, /--case "b" matches no case/],
  ['run s.mjs --trials 0', { 's.mjs': suite('') }, /--trials must be a whole number from 1/],
  ['run s.mjs --trials many', { 's.mjs': suite('') }, /--trials must be a number that is not negative, but is "many"/],
  ['run s.mjs --failed', { 's.mjs': suite('') }, /no store/],
  ['run s.mjs --store s.mjs', { 's.mjs': suite('') }, /s\.mjs is a file/],
  ['run', {}, /<suite> is missing\. Write it as: inquest run <suite>/],
  ['run --resume s.mjs --experiment latest', { 's.mjs': suite('') }, /no store/],
  ['run s.mjs --experiment latest', { 's.mjs': suite('') }, /Add --resume/],
  ['show latest', {}, /no store at .*\.inquest/],
  ['verify', {}, /no store at/],
  ['list --store junk', { 'junk/inquest.db': 'This is not a database, only text.' }, /junk.*Restore it from a backup/],
  ['import good.jsonl bad.jsonl', { 'good.jsonl': CHAT, 'bad.jsonl': `${CHAT}{"messages":` }, /bad\.jsonl.*line 2/],
  ['import a.jsonl b.jsonl', { 'a.jsonl': CHAT, 'b.jsonl': CHAT }, /b\.jsonl has the same content as a\.jsonl/],
  ['init mine.ts', { 'mine.ts': 'mine' }, /mine\.ts already exists/],
])('bad input %#: %s is exit 2, one line, and writes nothing', async (command, files, message) => {
  const work = project(files);
  const { code, stdout, stderr } = await work.inquest(command);
  expect(stderr).toMatch(message);
  expect({ code, stdout, lines: stderr.trim().split('\n').length }).toEqual({ code: 2, stdout: '', lines: 1 });
  expect(existsSync(work.path('.inquest'))).toBe(false);
});

test.each([
  ['list --bogus --json', 'bad-input'],
  ['show latest --json', 'not-found'],
])('%s gives its error as the one document', async (command, errorCode) => {
  const { code, json, stderr } = await project().inquest(command);
  expect({ code, json }).toEqual({ code: 2, json: { error: { code: errorCode, message: stderr.slice(7, -1) } } });
});
