import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openEngine } from '../../src/cluster/open-engine.ts';
import { queueLocation } from '../../src/cluster/queue-location.ts';
import { storeLocation } from '../../src/store/location.ts';
import { freePort, PASSWORD } from '../support/databases.ts';
import { IMPORTS, project } from '../support/project.ts';
import { all, hasPostgres, postgres } from '../team/support.ts';
import { asking, hasValkey, team, until, valkey } from './support.ts';

const SEEDED = `${IMPORTS}
import { personas } from 'agent-inquest';
export default defineSuite({
  name: 'shop',
  agent: ({ messages }) => 'You get ' + random() + ' for ' + messages.at(-1).content,
  cases: [
    { id: 'second', input: 'Hello again', checks: [checks.relation('greater', 'first', (run, other) => run.output > other.output)] },
    { id: 'first', category: 'orders', input: 'Hello' },
    { id: 'angry', user: personas.angry({ goal: 'cancel my order', maxTurns: 3 }) },
  ],
  checks: [checks.matches(/get 0\\.[0-6]/)],
  trials: 4,
});`;

describe.runIf(hasPostgres)('a distributed run', () => {
  const server = postgres();

  test('equals a local one under one seed, with the limited role and a clone in another folder', async () => {
    const database = await server.database();
    await database.sql(`CREATE ROLE app LOGIN PASSWORD '${PASSWORD}'`);
    await database.sql(`REVOKE TEMPORARY ON DATABASE ${new URL(database.url).pathname.slice(1)} FROM PUBLIC`);
    const shop = await team(database, SEEDED);
    shop.work.write('more.yaml', '- { id: extra, input: One more }\n');
    shop.work.write('.gitignore', 'node_modules\n*.xml\n');
    const git = (folder, ...args) =>
      execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
        cwd: folder.dir,
        stdio: 'pipe',
      });
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) git(shop.work, ...args);
    const other = project();
    git(other, 'clone', shop.work.dir, 'clone');

    const app = { INQUEST_STORE: database.urlFor('app') };
    expect((await shop.start('migrate --grant app').done).code).toBe(0);
    shop.start('worker clone/suite.mjs --json', app, other);
    const flags = '--seed 7 --cases more.yaml';
    const [spread, local] = await Promise.all([
      shop.run(`${flags} --report junit=spread.xml`, app).done,
      shop.start(`run suite.mjs --json ${flags} --report junit=local.xml`).done,
    ]);

    const said = async ({ json }) => {
      const listed = await all(shop.store.runs(json.experiment));
      const runs = await Promise.all(listed.map(({ id }) => shop.store.run(id)));
      return Object.fromEntries(
        runs.map(({ run, scores }) => [
          `${run.case} ${run.trial}`,
          [run.messages, scores.map(({ outcome }) => outcome)],
        ]),
      );
    };
    expect(await said(spread)).toEqual(await said(local));
    expect(Object.keys(await said(spread))).toHaveLength(16);
    const verdict = ({ code, json: { verdict, counts, passHatK, spend } }) => [code, verdict, counts, passHatK, spend];
    expect(verdict(spread)).toEqual(verdict(local));
    expect(Object.keys(spread.json)).toEqual(Object.keys(local.json));
    const totals = (file) => /<testsuites.*?(?= time)/.exec(shop.work.read(file))[0];
    expect(totals('spread.xml')).toBe(totals('local.xml'));
    expect(spread.stderr).not.toMatch(/queue|refuses/);
    const left = ['job', 'job_log', 'meta'].map((table) => `SELECT queue FROM inquest_queue.${table}`).join(' UNION ');
    await until(async () => (await database.sql(left)).length === 0);
  });

  test('is refused by a worker that differs, which takes no job, and says when nobody listens', async () => {
    const suite = asking(3, "setup: { model: process.env.MODEL ?? 'small' }").replace(
      "'case '",
      "(process.env.WORD ?? 'case ')",
    );
    const shop = await team(await server.database(), suite);
    const run = shop.run();
    const edited = project({ 'suite.mjs': `${suite}\n// Edited` });
    const odd = shop.worker('', { MODEL: 'large', WORD: 'other ' }, edited);
    const what =
      'code: suite.mjs changed; setup: model "small" → "large"; cases: 3 cases changed or removed, first "person-0"';
    await odd.says(what);
    await run.says(what);
    await run.says('No matching worker is listening');

    const jobs = await (await shop.queue()).getWaiting();
    const experiment = await shop.experiment();
    expect(jobs.map(({ id, data, attemptsStarted }) => [id, data, attemptsStarted])).toEqual(
      [0, 1, 2].map((position) => [`${position}-0`, { experiment, position, trial: 0 }, 0]),
    );
    shop.worker();
    expect(await run.done).toMatchObject({ code: 0, json: { counts: { pass: 3 } } });
    expect((await odd.kill('SIGTERM')).json.runs).toBe(0);
  });

  test('queues a bounded part of a million trials, keeps --concurrency, and withdraws them on Ctrl-C', async () => {
    const database = await server.database();
    const shop = await team(database, asking(1000));
    const release = shop.hold();
    const run = shop.run('--trials 1000 --concurrency 2');
    shop.worker('--concurrency 8');
    await until(() => shop.asked.length === 2);
    const queue = await shop.queue();
    expect(await queue.getJobCounts('waiting', 'active')).toMatchObject({ waiting: 998, active: 2 });
    expect(JSON.stringify(await database.sql('SELECT * FROM inquest_queue.job'))).not.toMatch(/person-|case \d/);
    const stopped = run.kill('SIGINT');
    await until(async () => (await queue.getWaitingCount()) === 0);
    release();
    const { code, json } = await stopped;
    expect(code).toBe(3);
    expect(json.reasons).toContain(
      `continue with: inquest run suite.mjs --resume --experiment ${json.experiment} --distributed`,
    );
    await until(async () => (await shop.runs()).length === 2);
    expect(shop.asked).toHaveLength(2);
  });

  test('shares a worker with another, and a second signal gives the trial under way back', async () => {
    const shop = await team(await server.database(), asking(2));
    const release = shop.hold();
    const runs = [shop.run('--case person-0'), shop.run('--case person-1')];
    const first = shop.worker();
    await until(() => shop.asked.length === 1);
    first.child.kill('SIGTERM');
    await first.says('Stopping once');
    expect(await first.kill('SIGTERM')).toMatchObject({ code: 0, json: { runs: 0 } });
    release();
    shop.worker();
    for (const { json } of await Promise.all(runs.map(({ done }) => done)))
      expect([json.counts.pass, json.redelivered]).toEqual([1, undefined]);
    await shop.expectWhole(2);
  });

  test('several may make the queue at once, and a role that cannot is told the remedy', async () => {
    const database = await server.database();
    await database.sql(`CREATE ROLE guest LOGIN PASSWORD '${PASSWORD}'`);
    const open = (url) => openEngine(queueLocation(undefined, storeLocation(url)));
    await expect(open(database.urlFor('guest'))).rejects.toThrow('inquest migrate --grant');
    const engines = await Promise.all([1, 2, 3].map(() => open(`${database.url}?options=-c%20jit%3Doff`)));
    expect(await engines[0].queue('any').getWaitingCount()).toBe(0);
    await Promise.all(engines.map((engine) => engine.close()));
  });
});

describe('the queue', () => {
  test('is needed beside a store in a folder, and only by a distributed run', async () => {
    expect(() => queueLocation(undefined, '/project/.inquest')).toThrow('A store in a folder cannot hold a queue');
    const { code, stderr } = await project().inquest(`run suite.mjs --queue redis://127.0.0.1:${await freePort()}`);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Add --distributed')]);
  });

  test('cannot take a counterfactual audit, which is said before anything is stored', async () => {
    const audit =
      "checks.counterfactual({ attribute: 'area', values: ['Riverside', 'Eastgate'], decision: /(yes|no)/ })";
    const suite = asking(1)
      .replace("checks.contains('ok')", audit)
      .replace('subject: n', "vars: { area: 'Riverside' }");
    const work = project({ 'suite.mjs': suite });
    const { code, stderr } = await work.inquest(
      `run suite.mjs --distributed --queue redis://127.0.0.1:${await freePort()}`,
    );
    expect([code, stderr]).toEqual([2, expect.stringContaining('Leave out --distributed')]);
    expect(existsSync(work.path('.inquest'))).toBe(false);
  });

  test.each([
    '',
    'localhost:6379',
    'http://:s3cret@host',
    'redis://:s3cret/x@host',
    'redis://:1?s3cret@host',
    'redis://host/s3cret',
  ])('refuses the URL "%s" without repeating it', (url) => {
    expect(() => queueLocation(url, '/store')).toThrow(/^The queue's URL cannot be read(?!.*s3cret)/);
  });

  test.runIf(hasValkey)('names a wrong password without printing it', async () => {
    const { url } = await valkey();
    const wrong = openEngine(queueLocation(url.replace(PASSWORD, 's3cret'), '/store'));
    await expect(wrong).rejects.toThrow(/^Cannot use the queue redis:\/\/127(?!.*s3cret).*WRONGPASS/);
  });
});
