import { describe, expect, test } from 'vitest';
import { post, span, traceId } from '../server/support.ts';
import { PASSWORD } from '../support/databases.ts';
import { IMPORTS, project } from '../support/project.ts';
import { eventually, serve } from '../support/serving.ts';
import { all, hasPostgres, opened, postgres } from './support.ts';

const suite = (agent, more = '') => `${IMPORTS}
  export default defineSuite({ name: 's', agent: ${agent}, checks: [checks.contains('a')], ${more}
    cases: [{ id: 'a', input: 'a', subject: '7' }, { id: 'b', input: 'b' }] });`;

describe.runIf(hasPostgres)('commands on PostgreSQL', () => {
  const server = postgres();

  test('the demo tells its whole story, and nothing printed or stored holds the password', async () => {
    const { url } = await server.database();
    const { code, stdout, stderr } = await project().inquest(`demo --store ${url}`);
    expect(stdout).toMatch(/DRIFTED.*REPRODUCED.*VERIFIED.*customers 8821 was deleted.*PINNED/s);
    expect(code).toBe(0);
    expect(stdout + stderr + JSON.stringify(await all((await opened(url)).audit()))).not.toContain(PASSWORD);
  });

  test('a copy keeps the chain, its erasures and its checkpoint, goes on growing, and is never mixed with another', async () => {
    const { url } = await server.database();
    const app = project({ 'suite.mjs': suite('({ messages }) => messages[0].content') });
    const env = { HOME: app.dir, XDG_CONFIG_HOME: app.dir };
    await app.inquest('run suite.mjs');
    await app.inquest('erase --subject 7 --yes');
    await app.inquest('checkpoint --out checkpoint.txt', env);
    expect(await app.json(`copy --to ${url}`)).toMatchObject({ entries: 7, added: 7 });
    await app.inquest('run suite.mjs');
    expect(await app.json(`copy --to ${url}`)).toMatchObject({ entries: 12, added: 5 });

    expect(await app.json(`run suite.mjs --failed --store ${url}`)).toMatchObject({ counts: { fail: 1, pass: 0 } });
    expect(await app.json(`verify --checkpoint checkpoint.txt --store ${url}`, env)).toMatchObject({
      ok: true,
      entries: 15,
      erased: 2,
    });
    expect(await app.inquest(`copy --to ${url}`)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('cannot be joined'),
    });
  });

  test('pitfall 38: a trial that blocks the event loop for good is still sealed', async () => {
    const { url } = await server.database();
    const agent = "({ messages }) => { while (messages[0].content === 'b'); return 'a'; }";
    const app = project({ 'suite.mjs': suite(agent, 'timeoutMs: 3000, concurrency: 1,') });
    expect((await app.json('run suite.mjs', { INQUEST_STORE: url })).counts).toMatchObject({ pass: 1, error: 1 });
    expect(await all((await opened(url)).runs())).toMatchObject([{ outcome: 'pass' }, { outcome: 'error' }]);
  });

  test('--resume takes an experiment that others have run after, and never that of another suite at the same path', async () => {
    const env = { INQUEST_STORE: (await server.database()).url };
    const source = suite("() => 'a'").replace("name: 's'", "name: process.env.SUITE ?? 's'");
    const app = project({ 'suite.mjs': source });
    const { experiment } = await app.json('run suite.mjs', env);
    const other = await app.json('run suite.mjs --resume', { ...env, SUITE: 'other' });
    expect(other.experiment).not.toBe(experiment);
    await app.inquest('run suite.mjs', env);
    expect(await app.json(`run suite.mjs --resume --experiment ${experiment}`, env)).toMatchObject({ experiment });
    expect((await app.inquest(`run suite.mjs --resume --experiment ${other.experiment}`, env)).stderr).toContain(
      'is not one that',
    );
  });

  test('an application that records ends by itself', async () => {
    const { url } = await server.database();
    const app = project({ 'app.mjs': `${IMPORTS} await record({ id: 'one', input: 'hi' }, () => 'hello');` });
    expect(await app.node('app.mjs', { INQUEST_STORE: url })).toMatchObject({ code: 0, stderr: '' });
    expect((await (await opened(url)).findRun('one')).run.output).toBe('hello');
  });

  test('two servers share a store: each trace is whole and sealed once, and a database that is down is 503', async () => {
    const { url } = await server.database();
    const app = project();
    const servers = await Promise.all([0, 1].map(() => serve(app, ['--quiet-seconds', '0.2'], { INQUEST_STORE: url })));
    const traces = Array.from({ length: 100 }, (_, index) => index + 1);
    await Promise.all(
      servers.map((each, index) =>
        post(
          each.url,
          traces.map((trace) => span(trace, index + 1)),
        ),
      ),
    );
    const store = await opened(url);
    await eventually(async () => (await store.inbox.size()) === 0);
    expect(await all(store.runs())).toHaveLength(100);
    for (const trace of traces) expect((await store.trace(traceId(trace))).spans).toHaveLength(2);
    expect((await store.verify()).problems).toEqual([]);

    await server.server.stop();
    const statuses = () =>
      Promise.all([post(servers[0].url, [span(999, 1)]), fetch(`${servers[1].url}/healthz`)]).then((answers) =>
        answers.map(({ status }) => status),
      );
    expect(await statuses()).toEqual([503, 503]);
    await server.server.start();
    expect(await statuses()).toEqual([200, 200]);
    for (const { stop } of servers) expect((await stop()).code).toBe(0);
  });
});
