import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { revisionId } from '../../src/core/span.ts';
import { decodeProtobuf } from '../../src/ingest/otlp/decode.ts';
import { traceToRun } from '../../src/ingest/traces/to-run.ts';
import { findInputs } from '../../src/monitor/shadow/inputs.ts';
import { LIKELIEST_FORM } from '../../src/reproduce/observed.ts';
import { draftPins } from '../../src/reproduce/pin/draft.ts';
import { runPayload } from '../../src/store/payloads.ts';
import { openStore } from '../../src/store/store.ts';
import { hasReference, referencePath } from '../support/needs.ts';
import { IMPORTS, project } from '../support/project.ts';
import { aRun } from '../support/runs.ts';

const TRACE = 'a'.repeat(32);

function received(fields, revision) {
  const replaces = revision > 1 ? revisionId(TRACE, revision - 1) : undefined;
  return aRun({
    origin: 'import',
    ...fields,
    id: revisionId(TRACE, revision),
    trace: { id: TRACE, revision, replaces },
  });
}

test.skipIf(!hasReference('agents/otlp'))("a real framework's trace is pinned and shadowed", async () => {
  const work = project({
    'suite.mjs': `${IMPORTS}
const weather = tool('get_weather', async () => { throw new Error('The real tool ran.'); });
const agent = async () => 'It is ' + (await weather({ city: 'Seattle' })) + (process.env.FIXED ? ', or 17°C' : '');
export default defineSuite({ name: 'weather', agent, checks: [checks.custom('metric', ({ output }) => /°C/.test(output))] });`,
  });
  const { spans } = decodeProtobuf(readFileSync(referencePath('agents/otlp/pydantic-ai.pb')));
  const store = await openStore(work.path('.inquest'), 'write');
  await store.append(runPayload(received(traceToRun(spans).run, 1)));
  await store.close();

  expect(await work.json(`pin ${TRACE} --suite suite.mjs`)).toMatchObject({
    fails: true,
    reason: expect.stringContaining('62°F'),
  });
  expect((await work.inquest('run suite.pins.yaml', { FIXED: '1' })).code).toBe(0);
  expect((await work.json('shadow suite.mjs', { FIXED: '1' })).pairs).toMatchObject([{ change: 'fixed' }]);
  expect(await work.inquest(`explain ${TRACE}`)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('inquest pin'),
  });
  expect(await work.inquest(`drift ${TRACE}`)).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('only observed'),
  });
});

const messages = ['system', 'user', 'assistant', 'user', 'assistant'].map((role, at) => ({ role, content: `m${at}` }));

test("a trace's earlier turns are a pin's history, and a result that it lacks is not made up", () => {
  const unsent = { $inquest: 'unrecorded', value: 'not in the trace' };
  const steps = ['found', unsent].map((output, at) => ({ kind: 'tool', name: `t${at}`, after: 4, input: {}, output }));
  const [pin] = draftPins({ run: received({ messages, steps }, 1), scores: [] }, {}, 'p', [], LIKELIEST_FORM);
  expect(pin).toMatchObject({ history: messages.slice(1, 4), turns: [], data: [{ tool: 't0', output: 'found' }] });
});

test('a shadow takes only the newest revision of a trace, and counts runs without messages', async () => {
  const store = await openStore(project().path('.inquest'), 'write');
  const runs = [received({ messages }, 1), received({ messages }, 2), aRun({ origin: 'record' })];
  for (const run of runs) await store.append(runPayload(run));
  expect(await findInputs(store.feed, {}, 10)).toMatchObject({ ids: [runs[1].id], unusable: 1 });
  await store.close();
});
