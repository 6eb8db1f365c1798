import { expect, test } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { project } from '../support/project.ts';
import { eventually, serve } from '../support/serving.ts';
import { post, span, spanId, traceId } from './support.ts';

test('a server killed under load loses no acknowledged span, and seals the rest after a restart', async () => {
  const app = project();
  const flags = ['--quiet-seconds', '0.05'];
  const acknowledged = [];
  let batches = 0;
  for (const killAfter of [25, 60, 40]) {
    const { url, child, done } = await serve(app, flags);
    let answers = 0;
    const send = async () => {
      for (let sent = 0; sent < 500; sent++) {
        // Each trace is spread over four batches, so that kills also fall between revisions.
        const batch = batches++;
        const pairs = Array.from({ length: 20 }, (_, index) => [(batch >> 2) * 20 + index + 1, (batch % 4) + 1]);
        const response = await post(
          url,
          pairs.map(([trace, n]) => span(trace, n)),
        ).catch(() => undefined);
        if (!response) return;
        if (response.status === 200) acknowledged.push(...pairs);
        if (++answers === killAfter) child.kill('SIGKILL');
      }
    };
    await Promise.all(Array.from({ length: 6 }, send));
    expect((await done).signal).toBe('SIGKILL');
  }

  const { stop } = await serve(app, flags);
  const store = await openStore(app.path('.inquest'), 'read');
  await eventually(async () => (await store.inbox.size()) === 0);
  await stop();
  const lost = [];
  for (const [trace, n] of acknowledged) {
    const { spans } = await store.trace(traceId(trace));
    const { run } = await store.findRun(traceId(trace));
    const copies = run.steps.filter(({ name }) => name === `span ${n}`).length;
    if (copies !== 1 || !spans.some(({ id }) => id === spanId(n))) lost.push([trace, n]);
  }
  expect(acknowledged.length).toBeGreaterThanOrEqual(125 * 20);
  expect(lost).toEqual([]);
  expect((await store.verify()).problems).toEqual([]);
  await store.close();
});
