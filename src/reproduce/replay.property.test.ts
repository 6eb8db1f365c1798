import { setImmediate as nextTurn } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { holds } from '../../test/support/property.ts';
import { aRun } from '../../test/support/runs.ts';
import { within } from '../capture/context.ts';
import { capture } from '../capture/http/fetch.ts';
import { Recorder } from '../capture/recorder.ts';
import { tool } from '../capture/tool.ts';
import { Secrets } from '../core/secrets.ts';
import { Replayer } from './replayer.ts';
import { Normaliser } from './volatile.ts';

// The clock moves only when the test moves it, so a busy machine cannot make the replay give up waiting.
beforeEach(() => void vi.useFakeTimers({ toFake: ['performance', 'setTimeout', 'clearTimeout'] }));
afterEach(() => void vi.useRealTimers());

// An agent is a tree of calls, in sequence, in parallel, in races and inside tools. With two names, many are identical.
const name = fc.constantFrom('a', 'b');
const { agents } = fc.letrec((tie) => ({
  agents: fc.record({ kind: fc.constant('all'), parts: fc.array(tie('part'), { minLength: 2, maxLength: 4 }) }),
  part: fc.oneof(
    { maxDepth: 3 },
    fc.record({ kind: fc.constantFrom('opaque', 'fetch', 'stream'), name, tellsProgress: fc.boolean() }),
    fc.record({
      kind: fc.constantFrom('sequence', 'all', 'race', 'tool'),
      name,
      parts: fc.array(tie('part'), { minLength: 1, maxLength: 3 }),
    }),
  ),
}));
const orders = fc.infiniteStream(fc.noBias(fc.nat(99)));

/** Runs the agent, and gives all that it saw, in the order in which it saw it. */
async function play(agent, world, handler) {
  const seen = [];
  const losers = [];
  const read = async ({ kind }, input, place) => {
    if (kind === 'opaque') return tool('lookup', async (_input) => world.answer(), { opaque: true })(input);
    const response = await capture(() => world.respond(kind), 'https://shop.test/', { method: 'POST', body: input });
    seen.push(`${place} answered`);
    return response.text();
  };
  const run = async (node, place) => {
    const { kind, parts, isReversed } = node;
    if (!parts) {
      const input = `${node.name} ${node.tellsProgress ? seen.length : ''}`;
      const result = await read(node, input, place).catch((error) => `threw ${error.message}`);
      seen.push(`${place} ${result}`);
      return result;
    }
    const jobs = parts.map((part, index) => () => run(part, `${place}.${index}`));
    const startAll = () =>
      isReversed
        ? jobs
            .toReversed()
            .map((job) => job())
            .reverse()
        : jobs.map((job) => job());
    if (kind === 'all') return Promise.all(startAll());
    if (kind === 'tool') return tool(node.name, async () => Promise.all(startAll()))();
    if (kind === 'race') return Promise.race(losers[losers.push(startAll()) - 1]);
    const results = [];
    for (const job of jobs) results.push(await job());
    return results;
  };
  const recorder = new Recorder({ secrets: Secrets.fromEnvironment({}), handler });
  seen.push(await within({ recorder, step: null }, () => run(agent, 'agent')));
  while (losers.length > 0) await Promise.all(losers.pop());
  recorder.close();
  return { seen, steps: JSON.parse(JSON.stringify(recorder.steps)) };
}

/** Records the agent in a world where no two answers are alike, some are errors, and `order` says what ends next. */
async function record(agent, order) {
  const waiting = [];
  let count = 0;
  const answer = async () => {
    await new Promise((release) => waiting.push(release));
    if (++count % 7 === 0) throw new Error(`failure ${count}`);
    return `answer ${count};`;
  };
  const respond = async (kind) => {
    const first = await answer();
    let left = 3;
    const pull = async (controller) => (left-- ? controller.enqueue(Buffer.from(await answer())) : controller.close());
    return new Response(kind === 'stream' ? new ReadableStream({ pull }) : first);
  };
  let isOver = false;
  const playing = play(agent, { answer, respond }).finally(() => {
    isOver = true;
  });
  while (!isOver) {
    await nextTurn();
    vi.advanceTimersByTime(1);
    waiting.splice(order.next().value % waiting.length, 1)[0]?.();
  }
  return playing;
}

async function expectSameReplay(agent, recorded) {
  const replayer = new Replayer(recorded.steps, new Normaliser(aRun(), [], []), Secrets.fromEnvironment({}));
  const live = vi.fn();
  const { seen } = await play(agent, { answer: live, respond: live }, replayer);
  expect(seen).toEqual(recorded.seen);
  expect([...replayer.divergences, ...replayer.unused(), ...live.mock.calls]).toEqual([]);
}

test('pitfall 65: in whatever order calls finished, a replay gives each its own answer in that order', () => {
  const property = fc.asyncProperty(agents, orders, async (agent, order) => {
    await expectSameReplay(agent, await record(agent, order));
  });
  return holds(property, 100);
});

test('pitfall 65: so it does when unrelated calls are now started in another order', () => {
  const apart = (node, isReversed, place = '') => ({
    ...{ kind: node.kind, name: `call${place}`, isReversed },
    parts: node.parts?.map((part, index) => apart(part, isReversed, `${place}_${index}`)),
  });
  const property = fc.asyncProperty(agents, orders, async (agent, order) => {
    await expectSameReplay(apart(agent, true), await record(apart(agent, false), order));
  });
  return holds(property, 50);
});
