import { beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { markScore } from '../../src/gate/mark.ts';
import { post, span, traceId } from '../server/support.ts';
import { IMPORTS } from '../support/project.ts';
import { eventually } from '../support/serving.ts';
import { all, opened } from '../team/support.ts';
import { addressOf } from './drivers.ts';
import { canInterpose, interposer } from './interpose.ts';
import { sharedShop, Trial } from './trial.ts';

const DAY = 86_400;

// Each trial moves its own process's clock back by another day, between the start and the end of a tool call.
const SUITE = `${IMPORTS}
import { writeFileSync } from 'node:fs';
let days = 0;
const rewind = tool('rewind', () => writeFileSync(process.env.FAULT_CLOCK, BigInt64Array.of(BigInt(--days * ${DAY})), { flag: 'r+' }));
export default defineSuite({
  name: 'rewinding', concurrency: 1, timeoutMs: 1000,
  agent: ({ messages: [{ content }] }) => (rewind(), content === 'stall' ? new Promise(() => {}) : 'Hello.'),
  cases: ['first', 'stall', 'last'].map((id) => ({ id, input: id })),
  checks: [checks.contains('Hello')],
});`;

const shop = sharedShop();
const openShopStore = (access = 'read') => opened(shop.work.path('.inquest'), access);
beforeEach(() => shop.reset());

describe.runIf(canInterpose)("with a process's clock moved back", () => {
  let tools;
  const start = (command) => new Trial(shop, { env: tools.clocked }).start(command);
  beforeAll(() => {
    tools = interposer(shop.aside);
  });
  beforeEach(() => tools.setClock(0));

  test('the ledger stays in order, latest is the newest, no duration is negative, and a time limit holds', async () => {
    shop.work.write('rewinding.mjs', SUITE);
    const { json } = await start('run rewinding.mjs').done;
    const store = await openShopStore();
    const runs = [];
    for (const id of await store.runIds(json.experiment)) runs.push((await store.run(id)).run);
    expect(Date.parse(runs[0].startedAt) - Date.parse(runs[2].startedAt)).toBeGreaterThan(DAY * 1000);
    expect(runs[1].ending.by).toBe('timeout');
    for (const { durationMs, steps } of runs) {
      expect(durationMs).toBeGreaterThanOrEqual(0);
      expect(steps[0].end).toBeGreaterThanOrEqual(steps[0].start);
    }
    expect((await store.findRun('latest')).run.case).toBe('last');

    const later = (await start('run desk.mjs').done).json;
    expect((await store.findExperiment('latest')).id).toBe(later.experiment);
    const times = (await all(store.audit())).map(({ entry }) => entry.time);
    expect(times).toEqual(times.toSorted());
    expect((await store.verify()).problems).toEqual([]);

    // Sealed by a clock that was three days behind, they are still not a day old once it is right.
    tools.setClock(0);
    expect((await start('erase --older-than 1d').done).json.matched).toBe(0);
  });

  test('a trace that came before is still sealed once it is quiet, and so is one that comes after', async () => {
    const started = start('serve --port 0 --quiet-seconds 0.5');
    const url = await addressOf(started);
    expect((await post(url, [span(1, 1)])).status).toBe(200);
    tools.setClock(-DAY);
    expect((await post(url, [span(2, 1)])).status).toBe(200);
    const store = await openShopStore();
    await eventually(async () => (await store.inbox.size()) === 0);
    for (const trace of [1, 2]) expect(await store.revisions(traceId(trace))).toBe(1);
  });
});

test('a mark that is made after the clock went back stands in for the earlier one', async () => {
  const store = await openShopStore('write');
  const request = { run: 'latest', check: 'polite', outcome: 'fail', actor: 'bo' };
  await markScore(store, { ...request, expected: 'pass' });
  vi.setSystemTime(Date.now() - DAY * 1000);
  onTestFinished(() => vi.useRealTimers());
  const later = await markScore(store, { ...request, expected: 'fail' });
  expect(await store.marks()).toEqual([later]);
});
