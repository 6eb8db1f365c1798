import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { traceIdOf } from '../../src/agents/turn.ts';
import { agents, checks, runCase } from '../../src/index.ts';
import { pathOf } from '../../src/report/path.ts';
import { project } from '../support/project.ts';
import { BRIDGE, chatServer, hasChromium, outcomeOn, PIECES, SELECTORS, turnsIn } from './support.ts';

const ADAPTERS = {
  http: (url) => ({ url: `${url}/chat`, stream: true, reply: 'choices[0].delta.content' }),
  openai: (url) => ({ url: `${url}/v1`, model: 'shop', stream: true }),
  command: (url) => ({ run: [process.execPath, BRIDGE], env: { SERVER: `${url}/chat` } }),
  browser: (url) => ({ url, ...SELECTORS }),
};

for (const [name, optionsFor] of Object.entries(ADAPTERS)) {
  describe.skipIf(name === 'browser' && !hasChromium)(`the contract of agents.${name}`, () => {
    async function start(more = {}) {
      const server = await chatServer();
      return { server, agent: agents[name]({ ...optionsFor(server.url), ...more }) };
    }

    it('pitfall 22: trials at once each keep their own conversation and ids', async () => {
      const { server, agent } = await start();
      const odd = 'é "q" \\ <b> {{env.HOME}} 🙂';
      const runs = await Promise.all([runCase(agent, { turns: ['a', odd] }), runCase(agent, { turns: ['c', 'd'] })]);
      runs.push(await runCase(agent, { turns: ['e', 'f'] }));
      expect(runs.map(({ output }) => output)).toEqual([`Heard a + ${odd}`, 'Heard c + d', 'Heard e + f']);
      expect(pathOf(runs[0])).toBe(`${name} agent ×2`);
      for (const { harness } of runs) {
        const own = server.turns().filter(({ headers }) => headers['x-correlation-id'] === harness.threadId);
        const form = expect.stringMatching(new RegExp(`^00-${traceIdOf(harness.threadId)}-[0-9a-f]{16}-01$`));
        expect(own.map(({ headers }) => headers.traceparent)).toEqual([form, form]);
      }
      expect(new Set(server.turns().map(({ headers }) => headers.traceparent)).size).toBe(6);
    });

    it('times a stream, and claims nothing about what it cannot see', async () => {
      const run = await runCase((await start()).agent, 'stream');
      expect(run.output).toBe(PIECES.join(''));
      expect(turnsIn(run)[0].output.arrivals.at(-1)[1]).toBe(run.output.length);
      expect(await outcomeOn(run, checks.streamed({ minChunks: 2, minSpreadMs: 0 }))).toBe('pass');
      expect(await outcomeOn(run, checks.streamed({ minChunks: 6 }))).toBe('fail');
      expect(await outcomeOn(run, checks.maxTimeToFirstTokenMs(200))).toBe('fail');
      expect(await outcomeOn(run, checks.maxTimeToFirstTokenMs(120_000))).toBe('pass');
      expect(run.captured).toEqual({ tools: false, models: false, data: false });
      for (const check of [checks.neverCalled('refund'), checks.maxTokens(1000), checks.maxCost(1)])
        expect(await outcomeOn(run, check)).toBe('inconclusive');
    });

    it.each(['fail', 'cut'])('never resends a turn, or takes a broken one for a reply: %s', async (message) => {
      // Without its banner's selector, a page that failed is one that never completes.
      const { server, agent } = await start(
        name === 'browser' ? { error: undefined, busy: undefined, done: '.finished', timeoutMs: 6000 } : {},
      );
      const run = await runCase(agent, { turns: [message, 'hello'] });
      expect(run).toMatchObject({ ending: { by: 'error' }, output: '' });
      expect(server.turns()).toHaveLength(1);
    });

    it('lets go of a turn that hangs, and goes on to the next trial', async () => {
      const { server, agent } = await start(name === 'browser' ? { timeoutMs: 200_000 } : {});
      vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'], shouldAdvanceTime: true });
      onTestFinished(() => void vi.useRealTimers());
      const running = runCase(agent, { input: 'hang', timeoutMs: 100_000 });
      while (server.turns().length === 0) await new Promise((resume) => setTimeout(resume, 20));
      vi.advanceTimersByTime(100_000);
      const run = await running;
      vi.useRealTimers();
      expect(run.ending.by).toBe('timeout');
      expect(turnsIn(run)).toMatchObject([{ unfinished: true }]);
      expect((await runCase(agent, 'hello')).output).toBe('Heard hello');
    });

    it('replays with no server and no environment, and stores no value from it', async () => {
      const server = await chatServer();
      const app = project({
        'suite.mjs': `import { agents, checks } from 'agent-inquest';
          export default {
            name: 'remote',
            agent: agents.${name}(${JSON.stringify(optionsFor('{{env.SHOP}}'))}),
            cases: [{ id: 'two', turns: ['one', 'two'] }],
            checks: [checks.contains('one + two'), checks.maxTimeToFirstTokenMs(120000)],
          };`,
      });
      expect((await app.json('run suite.mjs', { SHOP: server.url })).counts.pass).toBe(1);
      expect(app.storeBytes()).toContain('Heard one');
      expect(app.storeBytes()).not.toContain(new URL(server.url).host);
      server.stop();
      expect(await app.json('replay latest', { PATH: '' })).toMatchObject({ reproduced: true, outcome: 'pass' });
      const { stdout } = await app.inquest('show latest');
      expect(stdout).toContain(`remote ${name} → "Heard one + two", 1 piece, first after`);
    });

    it('refuses bad options at once, and a call outside a run', async () => {
      const options = optionsFor('http://127.0.0.1');
      const [key] = Object.keys(options);
      expect(() => agents[name]({ ...options, [`${key}s`]: 1 })).toThrow(`Did you mean "${key}"?`);
      expect(() => agents[name]({ ...options, [key]: undefined })).toThrow(`${name}.${key} must be`);
      expect(() => agents[name]()).toThrow(`${name} must be an object`);
      expect(() => agents[name](optionsFor('{{evn.SHOP}}'))).toThrow('{{evn.SHOP}}. Did you mean "env"?');
      await expect(agents[name](options)({ messages: [] })).rejects.toThrow('works inside a run');
    });
  });
}
