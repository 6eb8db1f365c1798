import { appendFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { IMPORTS, project } from '../support/project.ts';
import { serve } from '../support/server.ts';

const statuses = ({ json }) => json.links.map(({ kind, status }) => `${kind} ${status}`).join(', ');

// As suites do, it starts from an empty database and log.
const SOURCES = `${IMPORTS}
import { rmSync, writeFileSync } from 'node:fs';
import Database from 'better-sqlite3';
rmSync('bank.db', { force: true });
writeFileSync('app.log', '');
source('bank', new Database('bank.db')).exec(\`
  CREATE TABLE payments (id INTEGER PRIMARY KEY, correlation_id TEXT, created_at TEXT);
  CREATE TABLE audit (event TEXT, txn TEXT, at INTEGER)\`);`;

test("a remote agent's transaction, from a YAML suite", async () => {
  const work = project({ 'app/sources.mjs': SOURCES });
  const server = await serve(({ headers }, response) => {
    const id = headers['x-correlation-id'];
    // Far from the run's own times, so that the order does not depend on any clock.
    work.sql('app/bank.db', `INSERT INTO payments VALUES (1, '${id}', '2001-01-01 10:00:02')`);
    work.sql('app/bank.db', "INSERT INTO audit VALUES ('paid', 'req-77', 978343203)");
    const line = (time, msg) => `${JSON.stringify({ time, reqId: 'req-77', msg, password: 'hunter2-Xy' })}\n`;
    appendFileSync(work.path('app/app.log'), `${line('2001-01-01T10:00:04Z')}oops\n${line(978343201000, 'received')}`);
    response.setHeader('x-request-id', 'req-77');
    return 'paid';
  });
  work.write(
    'app/suite.yaml',
    `name: bank
sources: ./sources.mjs
agent: { http: { url: '${server.url}' } }
cases: [{ id: pay, input: Pay }]
checks:
  - named:
      - traceable
      - correlated:
          header: x-request-id
          logs: app.log
          rows: { source: bank, table: payments }
          audit: { source: bank, table: audit, correlationColumn: txn }`,
  );
  const ran = await work.inquest('run app/suite.yaml');
  expect(ran.code, ran.stdout + ran.stderr).toBe(0);

  const whole = await work.inquest('trace req-77 --json');
  expect([whole.code, statuses(whole)]).toEqual([
    0,
    'run present, header present, log present, rows present, audit present',
  ]);
  expect(whole.json.timeline.map(({ kind }) => kind).join(' ')).toBe('log rows audit log run step step header run');
  expect(whole.json.timeline[0]).toEqual({
    time: '2001-01-01T10:00:01.000Z',
    kind: 'log',
    place: 'app.log:3',
    text: 'received',
  });
  expect(whole.stdout).not.toContain('hunter2');
  const threadId = server.requests[0].headers['x-correlation-id'];
  for (const id of [threadId, whole.json.runIds[0].slice(0, 8)])
    expect((await work.json(`trace ${id}`)).timeline).toEqual(whole.json.timeline);

  const unread = await work.inquest('trace latest --log gone.log --rows bank:payment --json');
  expect([unread.code, statuses(unread)]).toEqual([
    3,
    'run present, header present, log unknown, rows unknown, audit present',
  ]);
  work.sql('app/bank.db', 'DELETE FROM audit');
  const broken = await work.inquest('trace req-77');
  expect(broken.code).toBe(1);
  expect(broken.stdout).toMatch(/MISSING +audit bank:audit: no row has the id in txn/);

  const stranger = await work.inquest('trace req-7 --log app/app.log --json');
  expect([stranger.code, statuses(stranger)]).toEqual([
    1,
    'run missing, header not-checked, log missing, rows not-checked, audit not-checked',
  ]);
  rmSync(work.path('app/suite.yaml'));
  const gone = await work.inquest('trace req-77 --log app/app.log --json');
  expect([gone.code, statuses(gone)]).toEqual([3, expect.stringMatching(/log present.*suite unknown$/)]);
});

test("an isolated trial's rows are seen by the check, and are unknown afterwards", async () => {
  const work = project({
    'suite.mjs': `${IMPORTS}
import Database from 'better-sqlite3';
const bank = source('bank', new Database('bank.db').exec('CREATE TABLE IF NOT EXISTS paid (thread_id)'), { isolate: true });
export default {
  name: 'bank',
  agent: ({ threadId }) => String(bank.prepare('INSERT INTO paid VALUES (?)').run(threadId).changes),
  cases: [{ id: 'pay', input: 'Pay', checks: [checks.correlated({ rows: { source: 'bank', table: 'paid' } })] }],
};`,
  });
  expect((await work.inquest('run suite.mjs')).code).toBe(0);
  const traced = await work.inquest('trace latest');
  expect(traced.code).toBe(3);
  expect(traced.stdout).toMatch(/not checked +log.*\nunknown +rows bank:paid: the trial was isolated/);
});

test('the recorded runs of one thread, with flags and no suite', async () => {
  const work = project({
    'app.mjs': `${IMPORTS}
import Database from 'better-sqlite3';
const bank = source('bank', new Database('bank.db').exec('CREATE TABLE paid (ref)'));
for (const threadId of ['t-1', 't-2', 't-1'])
  await record({ threadId, store: '.inquest' }, () => String(bank.prepare('INSERT INTO paid VALUES (?)').run(threadId).changes));`,
  });
  await work.node('app.mjs');
  const traced = await work.inquest('trace t-1 --rows bank:paid:ref --json');
  expect([traced.code, traced.json.runIds.length, traced.json.links[3].reason]).toEqual([0, 2, '2 rows']);
  const bare = await work.inquest('trace t-1');
  expect(bare.code).toBe(3);
  expect(bare.stdout).toMatch(/INCONCLUSIVE +present: run; not checked: header, log, rows, audit\. Say where/);
  for (const flag of ['--rows paid', '--header cookie']) expect((await work.inquest(`trace t-1 ${flag}`)).code).toBe(2);
});
