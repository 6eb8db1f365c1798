import { describe, expect, test } from 'vitest';
import { PASS } from '../support/judges.ts';
import { completion } from '../support/server.ts';
import { hasPostgres, postgres } from '../team/support.ts';
import { asking, hasValkey, team, until, valkey } from './support.ts';

const refuse = (response, headers, code) =>
  response.writeHead(429, headers).end(JSON.stringify({ error: { message: 'Slow down', code } }));

/** Two workers with a trial each under way, which the model keeps waiting. */
async function twoBusy(shop, flags) {
  const release = shop.hold();
  const run = shop.run(flags);
  for (const _ of [1, 2]) shop.worker('--concurrency 1');
  await until(() => shop.asked.length === 2);
  return { run, release };
}

describe.runIf(hasPostgres)('limits hold across workers', () => {
  const server = postgres();

  test('pitfall 36: the cap holds while the coordinator is dead, and a higher one lets it go on', async () => {
    // Each call costs $0.125.
    const suite = asking(20, 'prices: { local: { input: 100, output: 250 } }');
    const shop = await team(await server.database(), suite, { reply: () => completion('ok', { model: 'local' }) });
    const { run, release } = await twoBusy(shop, '--max-cost 0.75');
    await run.kill();
    release();
    const queue = await shop.queue();
    await until(async () => (await queue.isPaused()) && (await queue.getActiveCount()) === 0);
    // Six reach it, and the other worker may have had one under way.
    expect([6, 7]).toContain(shop.asked.length);

    const { code, json } = await shop.run('--resume --max-cost 1.5').done;
    expect([12, 13]).toContain(shop.asked.length);
    expect([code, json.counts.pass, json.spend.agent.modelCalls]).toEqual([3, shop.asked.length, shop.asked.length]);
    expect(json.reasons).toContain('stopped: the spending cap of $1.5 was reached');
  });

  test("the judges' budget is one for all", async () => {
    const suite = asking(12, "judge: { model: 'openai-compatible:judge', maxCalls: 4 }").replace(
      "checks.contains('ok')",
      "checks.rubric('It is polite')",
    );
    let judged = 0;
    const shop = await team(await server.database(), suite, {
      reply: (_n, _response, { model }) => {
        if (model !== 'judge') return completion('ok');
        judged++;
        return completion(JSON.stringify(PASS));
      },
    });
    const { run, release } = await twoBusy(shop, '--no-cache');
    release();
    const { json } = await run.done;
    expect([4, 5]).toContain(judged);
    expect(json.counts).toMatchObject({ pass: judged, inconclusive: 12 - judged });
  });

  test.each(hasValkey ? ['PostgreSQL', 'Valkey'] : ['PostgreSQL'])(
    'pitfall 37: a 429 pauses every worker, and a spent quota stops them, on %s',
    async (engine) => {
      const env = engine === 'Valkey' ? { INQUEST_QUEUE: (await valkey()).url } : {};
      let refusedAt;
      const shop = await team(await server.database(), asking(30), {
        env,
        reply: async (n, response) => {
          if (n >= 4) return refuse(response, {}, 'insufficient_quota');
          if (n === 0 && !refusedAt) {
            refusedAt = performance.now();
            return refuse(response, { 'retry-after': '2' });
          }
          // The other worker is free again only once the first has passed the word on.
          if (n === 1) await until(async () => (await shop.store.attempts(await shop.experiment())).length > 0);
          return completion('ok');
        },
      });
      const { run, release } = await twoBusy(shop);
      release();
      const { code, json } = await run.done;
      expect(shop.model.requests[2].at - refusedAt).toBeGreaterThan(1950);
      expect([code, json.counts.pass, json.counts.error]).toEqual([3, 4, 0]);
      expect(json.reasons).toContain("stopped: the provider's quota is spent");
      expect([1, 2]).toContain(shop.asked.filter((n) => n >= 4).length);
    },
  );
});
