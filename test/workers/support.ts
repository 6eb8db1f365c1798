import { expect, onTestFinished, vi } from 'vitest';
import { openEngine } from '../../src/cluster/open-engine.ts';
import { queueLocation } from '../../src/cluster/queue-location.ts';
import { hasServer, PASSWORD, startServer } from '../support/databases.ts';
import { CLI, IMPORTS, project } from '../support/project.ts';
import { ASK, completion, serve } from '../support/server.ts';
import { all, opened } from '../team/support.ts';

export const hasValkey = hasServer('valkey');

/** It is removed when the test ends. */
export async function valkey() {
  const server = await startServer('valkey');
  onTestFinished(() => server.remove());
  return { server, url: `redis://:${PASSWORD}@127.0.0.1:${server.settings.port}` };
}

export function until(condition) {
  return vi.waitUntil(condition, { timeout: 90_000, interval: 50 });
}

/** A suite whose agent puts each case's input, "case N", to the model at MODEL_URL. */
export function asking(count, fields = '') {
  return `${IMPORTS}${ASK}
export default defineSuite({
  name: 'shop',
  agent: async ({ messages }) => (await ask(messages[0].content)).content,
  cases: Array.from({ length: ${count} }, (_, n) => ({ id: 'person-' + n, input: 'case ' + n, subject: n })),
  checks: [checks.contains('ok')],
  ${fields}
});`;
}

/**
 * A project on a new database, with a stand-in for a hosted model. `reply(n, response)` answers case N, and `hold(test)`
 * keeps back the replies to the cases that pass it until `release()`.
 */
export async function team(database, suite, { reply = () => completion('ok'), env: more = {} } = {}) {
  let held = { test: () => false };
  const asked = [];
  const model = await serve(async ({ body }, response) => {
    const n = Number(/case (\d+)/.exec(JSON.stringify(body.messages))?.[1]);
    asked.push(n);
    if (held.test(n)) await held.released;
    return reply(n, response, body);
  });
  const work = project({ 'suite.mjs': suite });
  const env = { INQUEST_STORE: database.url, MODEL_URL: model.url, OPENAI_COMPATIBLE_BASE_URL: model.url, ...more };
  const store = await opened(database.url);

  const start = (command, own = {}, folder = work) => {
    const started = folder.start([CLI, ...command.split(' ')], { ...env, ...own });
    let text = '';
    for (const stream of [started.child.stdout, started.child.stderr])
      stream.on('data', (chunk) => {
        text += chunk;
      });
    const kill = (signal = 'SIGKILL') => {
      started.child.kill(signal);
      return started.done;
    };
    onTestFinished(() => kill());
    const says = async (words) => {
      await until(() => text.includes(words) || started.child.exitCode !== null);
      expect(text).toContain(words);
    };
    return { ...started, kill, says };
  };
  const runs = () => all(store.runs());
  const experiment = async () => (await store.findExperiment('latest')).id;

  return {
    ...{ work, store, model, asked, start, runs, experiment },
    run: (flags = '', ...rest) => start(`run suite.mjs --distributed --json ${flags}`.trim(), ...rest),
    worker: (flags = '', ...rest) => start(`worker suite.mjs --json ${flags}`.trim(), ...rest),
    hold(test = () => true) {
      let release;
      const released = new Promise((resolve) => {
        release = resolve;
      });
      held = { test, released };
      return release;
    },
    /** The latest experiment's queue. */
    async queue() {
      const engine = await openEngine(queueLocation(env.INQUEST_QUEUE, store.location));
      onTestFinished(() => engine.close());
      return engine.queue(`trials-${await experiment()}`);
    },
    /** No trial is lost or doubled, and the ledger verifies. */
    async expectWhole(count) {
      const trials = (await runs()).map((run) => `${run.case} ${run.trial}`);
      expect([trials.length, new Set(trials).size]).toEqual([count, count]);
      expect((await store.verify()).problems).toEqual([]);
    },
  };
}
