import { createHmac } from 'node:crypto';
import { existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseSchedule } from '../../src/monitor/schedule.ts';
import { monitors } from '../../src/server/monitors.ts';
import { IMPORTS, project } from '../support/project.ts';
import { serve as receiver } from '../support/server.ts';
import { eventually, serve, serveParts } from '../support/serving.ts';

test('serve --monitor checks what an application records, signs its alert, and leaves real data alone', async () => {
  const app = project({
    'watch/suite.mjs': `${IMPORTS}
      import { rmSync } from 'node:fs';
      import Database from 'better-sqlite3';
      rmSync('crm.db', { force: true });
      new Database('crm.db').exec("CREATE TABLE users (name); INSERT INTO users VALUES ('seeded')");
      export default defineSuite({ name: 'support', checks: [checks.contains('thanks')], monitor: { passRate: 0.9 } });`,
    'other.yaml': 'name: other\nchecks: [isJson]\nmonitor: { service: billing, since: 2026-01-01 }',
    'app.mjs': `${IMPORTS}
      for (let count = 0; count < 12; count++) await record({ name: 'chat', input: 'Hello' }, async () => 'No.');`,
  });
  app.sql('watch/crm.db', "CREATE TABLE users (name); INSERT INTO users VALUES ('real')");
  const hook = await receiver(() => ({}));
  const key = Buffer.alloc(32, 7);
  const env = { INQUEST_WEBHOOK_URL: hook.url, INQUEST_WEBHOOK_SECRET: `whsec_${key.toString('base64')}` };
  const server = await serve(app, ['--monitor', 'watch/suite.mjs', '--monitor', 'other.yaml'], env);
  expect((await app.node('app.mjs', { INQUEST_STORE: '.inquest' })).stderr).toBe('');
  const { headers, body } = await eventually(() => hook.requests[0]);
  const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${JSON.stringify(body)}`;
  expect(headers['webhook-signature']).toBe(`v1,${createHmac('sha256', key).update(signed).digest('base64')}`);
  const { code, stderr } = await server.stop();
  expect([code, stderr]).toEqual([0, expect.stringContaining(body.text)]);
  const listed = await app.inquest('alerts --firing --json');
  expect([listed.code, listed.json]).toEqual([1, [body.alert]]);
  expect(app.sql('watch/crm.db', 'SELECT name FROM users')).toEqual([{ name: 'real' }]);
  expect(app.storeBytes()).not.toContain(hook.url);
});

test('serve --schedule runs a suite on the same store, and alerts when it fails', async () => {
  const app = project({
    'canary/suite.mjs': `export default { name: 'c', agent: () => 'No.', cases: [{ id: 'a', input: 'Hi' }],
      checks: [{ name: 'never', evaluate: () => ({ outcome: 'fail', reason: 'it said No.' }) }] };`,
  });
  const server = await serve(app, ['--schedule', 'canary/suite.mjs=1h']);
  const alert = await eventually(async () => (await (await fetch(`${server.url}/viewer/alerts`)).json()).items?.[0]);
  expect((await server.stop()).code).toBe(0);
  const [{ experiment }] = await app.json(`list --experiment latest`);
  expect(alert.message).toBe(`The verdict of experiment ${experiment} is fail (1 fail).`);
});

test('scheduled runs never overlap, alert once until they pass, and end at shutdown', async () => {
  // A stand-in for the command, which gives these verdicts in turn and then hangs.
  const app = project({
    'inquest.mjs': `import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
      const log = new URL('log', import.meta.url);
      appendFileSync(log, '<');
      const verdict = ['fail', 'inconclusive', 'pass', 'crash'][readFileSync(log, 'utf8').length >> 1];
      if (verdict) {
        if (verdict !== 'crash') console.log(JSON.stringify({ verdict, experiment: 'e', counts: {} }));
        appendFileSync(log, '>');
      } else {
        writeFileSync(new URL('pid', log), String(process.pid));
        setInterval(() => {}, 1000);
      }`,
  });
  const schedules = [{ name: 'canary', file: 'canary', now: Date.now, next: () => 0 }];
  const server = await serveParts([monitors({ suites: [], schedules, inquest: [app.path('inquest.mjs')] })]);
  const pid = Number(await eventually(() => existsSync(app.path('pid')) && app.read('pid')));
  await server.close();
  expect(app.read('log')).toBe('<><><><><');
  expect(server.logged.flatMap((line) => /^[A-Z]+ /.exec(line) ?? [])).toEqual(['FIRING ', 'RESOLVED ', 'FIRING ']);
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
});

test('a schedule is an interval or a cron pattern', () => {
  const file = project({ 'a=b.yaml': '' }).path('a=b.yaml');
  expect(parseSchedule(`${file}=15m`).next(1000)).toBe(901_000);
  expect(parseSchedule(`${file}=15m`).now()).toBeLessThanOrEqual(performance.now());
  expect(new Date(parseSchedule(`${file}=30 4 * * *`).next()).toTimeString()).toMatch(/^04:30:00/);
  for (const when of ['0s', 'often', '61 * * * *', '0 0 31 2 *'])
    expect(() => parseSchedule(`${file}=${when}`)).toThrow('neither an interval nor');
  expect(() => parseSchedule('canary.yaml')).toThrow('needs a suite and when');
  expect(() => parseSchedule('missing.yaml=1h')).toThrow('no suite at missing.yaml');
});
