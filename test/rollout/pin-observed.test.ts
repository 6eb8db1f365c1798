import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { commonGround } from '../../src/reproduce/common-ground.ts';
import { LIKELIEST_FORM, observedCalls } from '../../src/reproduce/observed.ts';
import { aRun, modelStep } from '../support/runs.ts';
import { logged, openShop } from './shop.ts';

const RUDE_IF_LOST = `if (!id) return 'Hello.';
  const { state } = findOrder(id);
  return refund({ id }).then(() => (state === 'lost' ? 'Go away.' : 'Done.'));`;
const MESSAGES = [
  { role: 'system', content: 'Be brief.' },
  { role: 'user', content: 'Hi, my name is Alice Moreau' },
  { role: 'assistant', content: 'Hello.' },
  { role: 'user', content: 'Refund order 7' },
  ...logged('find_order', { id: 7 }, { state: 'lost', email: 'alice@shop.test' }),
  ...logged('refund', { id: 7 }, { receipt: 'OLD' }),
  { role: 'assistant', content: 'Go away.' },
];

test('an imported log becomes a pin that fails on its tool results, and passes after the fix', async () => {
  const shop = await openShop(RUDE_IF_LOST);
  await shop.importLogs([{ messages: MESSAGES, passed: false }]);
  const { json } = await shop.inquest('pin latest --suite suite.mjs --json');
  expect(json).toMatchObject({ fails: true, failed: 3, notes: [expect.stringContaining("not among the suite's")] });
  const file = shop.work.read('suite.pins.yaml');
  expect(file).toMatch(/checks: \[ polite \].*Hi, my name is.*Refund order 7.*state: lost/s);
  expect(file).not.toMatch(/Alice|Moreau|shop\.test|Be brief/i);

  shop.become(RUDE_IF_LOST.replace('Go away.', 'Sorry.'));
  expect((await shop.inquest('run suite.pins.yaml')).code).toBe(0);
  expect([existsSync(shop.work.path('refunds.log')), shop.server.requests]).toEqual([false, []]);
});

test('a crash that the original did not have is not passed off as its failure', async () => {
  const shop = await openShop(`throw new Error('no key');`);
  await shop.importLogs([{ messages: MESSAGES, passed: false }]);
  shop.work.edit('suite.mjs', '/Go away/', '/never said/');
  const { code, stdout } = await shop.inquest('pin latest --suite suite.mjs');
  expect([code, stdout]).toEqual([3, expect.stringMatching(/NOT PINNED it could not be judged.*no key/s)]);
});

test('a run of record() that nothing has scored is judged by the suite first', async () => {
  const shop = await openShop(`return findOrder(id) ? 'Hello.' : 'Go away.';`);
  await shop.serveUsers(['Order 99', 'Order 1']);
  expect((await shop.inquest('pin live-0 --suite suite.mjs')).stdout).toContain('PINNED polite-live-0');
  expect((await shop.inquest('pin live-1 --suite suite.mjs')).stderr).toContain('passed, so there is no failure');
});

test.each([
  { messages: [{ role: 'tool', tool_call_id: 'c1', content: '{"state":"lost"}' }] },
  { messages: [{ content: [{ tool_use_id: 'c1', content: [{ type: 'text', text: '{"state":"lost"}' }] }] }] },
  { input: [{ type: 'function_call_output', call_id: 'c1', output: '{"state":"lost"}' }] },
])('a result that only a later model request holds is found: %j', (body) => {
  const choices = [{ toolCalls: [{ id: 'c1', name: 'find_order', arguments: { id: 7 } }] }];
  const steps = [modelStep(1, 1, { model: { choices } }), modelStep(1, 1, { input: { body } })];
  expect(observedCalls(aRun({ origin: 'record', steps }), LIKELIEST_FORM)).toMatchObject([
    { name: 'find_order', input: { id: 7 }, output: { state: 'lost' } },
  ]);
});

test('compare has no answer for traces without content, and does not take a blind spot for a difference', () => {
  const observed = (fields) => aRun({ origin: 'import', captured: { tools: false }, ...fields });
  expect(commonGround(observed({}), observed({})).isEmpty).toBe(true);
  const messages = [{ role: 'user', content: 'Hi' }];
  const { runs, notes } = commonGround(
    observed({ messages }),
    aRun({ messages, harness: {}, steps: [{ kind: 'tool' }] }),
  );
  expect([runs[1].steps, notes[0]]).toEqual([[], 'run r1 does not show its tool calls']);
});
