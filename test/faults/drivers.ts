// The other side of the commands that wait to be spoken to. Each gets the started process, and sees it to its end.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { waitingSpans } from '../../src/ingest/inbox.ts';
import { post, span, spanId, traceId } from '../server/support.ts';
import { completion, serve } from '../support/server.ts';

/** Undefined if the process ends without one. */
export function addressOf({ child, done }) {
  return new Promise((resolve) => {
    child.stdout.on('data', (text) => {
      const address = /"url": "(http:\/\/127\.0\.0\.1:\d+)"/.exec(text)?.[1];
      if (address) resolve(address);
    });
    done.then(() => resolve(undefined));
  });
}

/** Makes six requests, far enough apart for some to be sealed meanwhile. Gives the numbers of those that got a 200. */
async function converse(started, request) {
  const url = await addressOf(started);
  const acknowledged = [];
  for (let n = 0; url && n < 6; n++) {
    const response = await request(url, n).catch(() => undefined);
    if (!response) break;
    expect([200, 503]).toContain(response.status);
    if (response.ok) acknowledged.push(n);
    await sleep(30);
  }
  started.child.kill('SIGTERM');
  return acknowledged;
}

/** Three batches make a trace, so faults also fall between its revisions. */
const placeOf = (batch) => [Math.floor(batch / 3) + 1, (batch % 3) + 1];

export const sendSpans = (started) => converse(started, (url, n) => post(url, [span(...placeOf(n))]));

export async function spansAreKept({ store, acknowledged }) {
  for (const [trace, n] of acknowledged.map(placeOf)) {
    const kept = [await store.trace(traceId(trace)), await waitingSpans(store.inbox, traceId(trace))];
    expect(kept.flatMap(({ spans }) => spans.map(({ id }) => id))).toContain(spanId(n));
  }
}

export async function spansAreSealedOnce({ store }) {
  for (const trace of [1, 2]) {
    const { run } = await store.findRun(traceId(trace));
    expect(run.steps.map(({ name }) => name)).toEqual(['span 1', 'span 2', 'span 3']);
  }
}

export const modelStandIn = async () => ({ MODEL_URL: (await serve(() => completion('Hello.'))).url });

export const callProxy = (started) =>
  converse(started, (url, n) =>
    fetch(`${url}/v1/chat/completions`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ model: 'gpt-4o', messages: [{ role: 'user', content: `question ${n}` }] }),
    }),
  );

/** Runs another command beside it. One that `leads` decides when both are done. */
export function withPartner(command, role) {
  return async (started, start) => {
    const partner = start(command);
    await Promise.race([started.done, partner.done]);
    if (role === 'leads') started.child.kill('SIGTERM');
    partner.child.kill('SIGKILL');
    await partner.done;
  };
}
