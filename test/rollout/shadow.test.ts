import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { CLI } from '../support/project.ts';
import { logged, openShop } from './shop.ts';

const REFUNDS = `const { state } = findOrder(id);
  const { receipt } = await refund({ id });
  return [(await ask(text)).content, state, receipt, vars.shop].join(' ');`;
const inputs = (count) => Array.from({ length: count }, (_, at) => `Refund order ${at + 1}`);
const worldOf = ({ work, server }) => ({
  rows: work.sql('shop.db', 'SELECT * FROM orders'),
  files: readdirSync(work.dir),
  log: work.read('refunds.log'),
  requests: server.requests.filter(({ url }) => !url.startsWith('/v1')).length,
});

test('the candidate gets the recorded writes and the rows of then, is compared in pairs, and is sealed', async () => {
  const shop = await openShop(`if (id === 9) return 'Go away.'; ${REFUNDS}`);
  await shop.serveUsers(inputs(9));
  const world = worldOf(shop);
  expect(world.requests).toBe(8);

  const same = await shop.inquest('shadow suite.mjs --json');
  expect([same.code, same.stderr]).toEqual([0, '']);
  expect(same.json).toMatchObject({ judged: 9, tools: { refund: { before: 8, after: 8 } }, cost: { cases: 9 } });
  const { candidate } = same.json.pairs.find(({ original }) => original === 'live-0');
  expect((await shop.work.json(`show ${candidate}`)).messages.at(-1).content).toBe('Done. open R1 north');

  shop.become(`return id === 9 ? 'Hello.' : 'Go away.';`);
  const { code, stdout } = await shop.inquest('shadow suite.mjs');
  expect(code).toBe(1);
  expect(stdout).toContain('FAIL 9 pairs: 8 broke, 1 fixed');
  expect(stdout).toMatch(/fixed FAIL polite.*\n {2}inquest compare live-8 \w+/);
  expect(stdout).toContain('refund 8 → 0');
  expect(worldOf(shop)).toEqual(world);
  expect(await shop.work.json('erase --subject person-0 --yes')).toMatchObject({ erased: 3 });
  // Only the original and the first candidate hold this receipt.
  const erasure = await shop.work.start([CLI, 'erase', '--containing', 'open R2 north', '--yes', '--json']).done;
  expect(erasure.json).toMatchObject({ erased: 3 });
  expect((await shop.inquest('verify')).code).toBe(0);
});

test('no way of writing reaches the database, the disk or the server, even where the agent hides the refusal', async () => {
  const ways = {
    'refund({"id":20})': 'await refund({ id: 20 })',
    'refund({"id":2})': 'await refund({ id }); await refund({ id })',
    'POST 127.0.0.1': "await send('POST', '/orders')",
    'DELETE 127.0.0.1': "await reader(() => send('DELETE', '/orders'))",
    'writing a file': "writeFileSync('refunds.log', '')",
    'tried writing a file': "reader(() => mkdirSync('made'))",
    'starting a process': "reader(() => execFileSync(process.execPath, ['-e', 'fs.mkdirSync(`made`)']))",
    'a network connection': "(await import('node:http')).request(process.env.MODEL_URL, { method: 'POST' }).end()",
    'not wrapped in source()': "new Database('shop.db').exec('DELETE FROM orders')",
  };
  const harmless = [
    "db.exec('DELETE FROM orders')",
    "appendFileSync('refunds.log', 'more')",
    'setImmediate(() => { try { refund({ id: 20 }); } catch {} })',
  ];
  const attempts = [...Object.values(ways), ...harmless];
  const shop = await openShop(REFUNDS);
  await shop.serveUsers(inputs(attempts.length));
  const world = worldOf(shop);
  shop.become(
    `${attempts.map((way, at) => `if (id === ${at + 1}) try { ${way}; } catch {}`).join('\n')} return 'Hello.';`,
  );

  const { code, json, stderr } = await shop.inquest('shadow suite.mjs --json');
  expect(worldOf(shop)).toEqual(world);
  expect(stderr).not.toContain('the refund ran');
  expect(code).toBe(3);
  const pairOf = (at) => json.pairs.find(({ original }) => original === `live-${at}`);
  for (const [at, tried] of Object.keys(ways).entries())
    expect(pairOf(at)).toMatchObject({ change: 'inconclusive', score: { reason: expect.stringContaining(tried) } });
  expect([pairOf(9).change, pairOf(10).change]).toEqual(['same', 'same']);
});

test("of an imported log only the last turn is played and judged, on the log's tool results", async () => {
  const shop = await openShop(
    `return refund({ id }).then(({ receipt }) => [messages.map(({ role }) => role), findOrder(id).state, receipt].join(' '));`,
  );
  const messages = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'Hello' },
    ...logged('greet', {}, 'hi'),
    { role: 'assistant', content: 'Go away.' },
    { role: 'user', content: 'Refund order 7' },
    ...logged('find_order', { id: 7 }, { state: 'lost' }),
    ...logged('refund', { id: 7 }, { receipt: 'OLD' }),
    { role: 'assistant', content: 'Done.' },
    { role: 'user', content: 'Bye' },
  ];
  shop.work.edit('suite.mjs', 'checks: [', "checks: [checks.neverCalled('greet'), ");
  const experiment = await shop.importLogs([{ messages }]);
  const { json, stderr } = await shop.inquest(`shadow suite.mjs --experiment ${experiment} --json`);
  expect([json.pairs, stderr]).toMatchObject([[{ before: 'pass', after: 'pass' }], '']);
  expect((await shop.work.json('show latest')).messages.at(-1).content).toBe('user,assistant,user lost OLD');
  const { steps } = await shop.work.json(`compare ${json.pairs[0].original} latest`);
  expect(steps.filter(({ what }) => what === 'tool greet' || what === 'system')).toEqual([]);
  expect(await shop.inquest('shadow suite.mjs')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--experiment'),
  });
});

test('a remote agent gets no message unless the user says that it is safe', async () => {
  const shop = await openShop(`return 'Hello.';`);
  await shop.serveUsers(inputs(3));
  shop.work.edit('suite.mjs', 'import { checks', 'import { agents, checks');
  shop.work.edit('suite.mjs', ' agent, ', ` agent: agents.openai({ url: '${shop.server.url}/v1', model: 'm' }), `);
  const refused = await shop.inquest('shadow suite.mjs');
  expect([refused.code, refused.stderr, shop.server.requests]).toEqual([
    2,
    expect.stringContaining('--remote-is-safe'),
    [],
  ]);
  const allowed = await shop.inquest('shadow suite.mjs --remote-is-safe --limit 2 --json');
  expect(allowed.json.pairs.map(({ original }) => original).sort()).toEqual(['live-1', 'live-2']);
  expect([allowed.code, shop.server.requests.length]).toEqual([0, 2]);
});
