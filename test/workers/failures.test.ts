import { describe, expect, test } from 'vitest';
import { PASSWORD } from '../support/databases.ts';
import { IMPORTS, project } from '../support/project.ts';
import { hasPostgres, postgres } from '../team/support.ts';
import { asking, hasValkey, team, until, valkey } from './support.ts';

const QUICK = { INQUEST_STALL_MS: '2000' };

describe.runIf(hasPostgres)('when a part dies', () => {
  const server = postgres();

  describe.each(hasValkey ? ['PostgreSQL', 'Valkey'] : ['PostgreSQL'])('with the queue on %s', (engine) => {
    test('pitfall 39: a killed worker, then a restarted server, lose and double nothing', async () => {
      const redis = engine === 'Valkey' ? await valkey() : undefined;
      const env = redis && { INQUEST_QUEUE: redis.url };
      const shop = await team(await server.database(), asking(12), { env });
      let release = shop.hold();
      const doomed = shop.worker('--concurrency 2', QUICK);
      const run = shop.run();
      await until(() => shop.asked.length === 2);
      await doomed.kill();
      release();

      // The lost trials go to the front of the queue.
      const releaseRest = shop.hold((n) => n >= 2);
      const worker = shop.worker('--concurrency 1', QUICK);
      const queue = await shop.queue();
      await until(async () => shop.asked.length > 2 && (await queue.getActiveCount()) === 1);
      await until(async () => {
        const lost = 2 - (await shop.runs()).length;
        const front = (await queue.getRanges(['waiting'], 0, 1, true)).slice(0, lost);
        return front.every((id) => ['0-0', '1-0'].includes(id));
      });
      release = shop.hold((n) => n >= 8);
      releaseRest();
      await until(() => shop.asked.includes(8));

      const restarted = redis?.server ?? server.server;
      await restarted.stop();
      release();
      await run.says(redis ? 'The queue does not answer' : 'shop');
      await restarted.start();

      const { code, json, stderr } = await run.done;
      expect([code, json.counts.pass]).toEqual([0, 12]);
      // A job whose end the restart swallowed comes again, and is found in the ledger.
      expect(json.redelivered).toBeGreaterThanOrEqual(2);
      expect(stderr).toContain('lost a worker and began again');
      await shop.expectWhole(12);
      const { id } = (await shop.runs()).find((stored) => stored.case === 'person-0');
      expect((await shop.start(`show ${id}`).done).stdout).toMatch(
        /delivery +2: a worker was lost.*already have written/,
      );
      const ended = await worker.kill('SIGTERM');
      expect([ended.code, ended.json.runs]).toEqual([0, 12]);
      expect(stderr + ended.stderr).not.toContain(PASSWORD);
    });
  });

  test('pitfall 40: a killed coordinator is resumed from another checkout, after its queue was lost', async () => {
    const database = await server.database();
    const shop = await team(database, asking(10));
    const release = shop.hold((n) => n >= 3);
    const worker = shop.worker('--concurrency 1');
    const first = shop.run();
    await until(() => shop.asked.includes(3));
    await first.kill();
    // It drains: the trial under way is sealed, and no other begins.
    const drained = worker.kill('SIGTERM');
    await worker.says('Stopping once');
    release();
    expect(await drained).toMatchObject({ code: 0, json: { runs: 4 } });
    await database.sql('DROP SCHEMA inquest_queue CASCADE');
    expect((await shop.start('erase --subject 0 --yes --json').done).json.erased).toBe(1);

    const elsewhere = project({ 'deeper/suite.mjs': asking(10) });
    const resumed = shop.start('run deeper/suite.mjs --distributed --resume --json', {}, elsewhere);
    const queue = await shop.queue();
    await until(async () => (await queue.getWaitingCount()) === 6);
    // As a queue restored from a backup would: jobs for a trial that is erased, and for one that is stored.
    const experiment = await shop.experiment();
    for (const position of [0, 1])
      await queue.add('trial', { experiment, position, trial: 0 }, { jobId: `${position}-0`, lifo: true });
    shop.worker();
    const { json } = await resumed.done;
    expect(json).toMatchObject({ experiment, counts: { pass: 9, inconclusive: 1 } });
    expect(shop.asked.toSorted()).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    await shop.expectWhole(10);
  });

  test('a worker that was only slow comes second, and its play is kept as an attempt', async () => {
    const shop = await team(await server.database(), asking(1), { env: QUICK });
    const release = shop.hold(() => shop.asked.length === 1);
    const slow = shop.worker();
    const run = shop.run();
    await until(() => shop.asked.length === 1);
    slow.child.kill('SIGSTOP');
    shop.worker();
    expect((await run.done).json).toMatchObject({ counts: { pass: 1 }, redelivered: 1 });
    slow.child.kill('SIGCONT');
    release();
    await until(async () => (await shop.store.attempts(await shop.experiment())).length === 1);
    await shop.expectWhole(1);
  });

  test('a trial that kills every worker ends as an error, and the one beside it is not blamed', async () => {
    const suite = `${IMPORTS}
export default defineSuite({
  name: 'shop',
  agent: async ({ messages }) => {
    await new Promise((resolve) => setTimeout(resolve, messages[0].content === 'poison' ? 100 : 400));
    if (messages[0].content === 'poison') process.kill(process.pid, 'SIGKILL');
    return 'ok';
  },
  cases: [{ id: 'poison', input: 'poison' }, { id: 'bystander', input: 'hello' }],
  checks: [checks.contains('ok')],
});`;
    const shop = await team(await server.database(), suite, { env: QUICK });
    const run = shop.run();
    let deaths = 0;
    while ((await Promise.race([run.done, shop.worker().done])).signal) deaths++;
    expect(deaths).toBe(3);
    const runs = Object.fromEntries((await shop.runs()).map((stored) => [stored.case, stored]));
    expect([runs.poison.outcome, runs.bystander.outcome]).toEqual(['error', 'pass']);
    expect(runs.poison.scores[0].reason).toContain('its worker was lost');
    await shop.expectWhole(2);
  });

  test('pitfall 38: a trial that blocks its worker is sealed as an error, and the worker exits', async () => {
    const suite = `${IMPORTS}
export default defineSuite({ name: 'shop', agent: () => { for (;;); }, cases: [{ id: 'spin', input: 'Hi' }] });`;
    const shop = await team(await server.database(), suite);
    const [run, worker] = await Promise.all([shop.run('--timeout-ms 100').done, shop.worker().done]);
    expect(run.json.counts.error).toBe(1);
    expect([worker.code, worker.stderr]).toEqual([2, expect.stringContaining('blocked the event loop for 3 s')]);
  });
});
