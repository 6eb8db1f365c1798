import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { outcomeOf } from '../../src/core/score.ts';
import { project } from '../support/project.ts';
import { hasPython } from '../support/python.ts';
import { ENV, runsOf, streamingModel } from './support.ts';

function shopWith(cases, more = '') {
  return project({
    'shop.py': readFileSync(join(import.meta.dirname, 'shop.py')),
    'prices.py': 'VAT = 2\n',
    'suite.mjs': `import { agents, checks, defineSuite } from 'agent-inquest';
      const refunded = checks.rowChanged('shop', 'orders', { where: { id: 7 }, to: { status: 'refunded' } });
      export default defineSuite({ name: 'shop', agent: agents.python({ function: 'shop.py:reply' }), ${more}
        checks: [checks.matches(/./)], cases: ${cases} });`,
  });
}

describe.runIf(hasPython())('a Python agent in a suite', () => {
  test('has isolated data, mocks and faults, and replays with its own types and exceptions', async () => {
    const shop = shopWith(`[
      ...['values', 'total', 'handle', 'raise'].map((id) => ({ id, input: id })),
      ...[1, 2].map((n) => ({ id: 'refund' + n, input: 'refund', checks: [refunded] })),
      { id: 'forget', input: 'forget', checks: [refunded] },
      { id: 'mock', input: 'total', mocks: { total: { value: 3 } } },
      { id: 'slow', input: 'caught', faults: [{ at: 'total', kind: 'timeout' }] },
      { id: 'down', input: 'caught', faults: [{ at: 'shop', kind: 'error' }] },
    ]`);
    await shop.inquest('run suite.mjs', ENV);
    const runs = await runsOf(shop);
    expect(runs.values.output).toContain(
      "Quote(price=Decimal('1.50'), until=datetime.date(2030, 1, 2), box=(1.0, 2)) order 7 was declined (51) UNIQUE",
    );
    const pricing = runs.values.steps.find(({ name }) => name === 'pricing');
    expect(runs.values.steps.filter(({ parent }) => parent === pricing.id)).toHaveLength(2);
    expect(runs.total.steps[0]).toMatchObject({ kind: 'tool', input: { order_id: 7 }, output: 20, writes: false });
    expect([runs.refund1, runs.refund2, runs.forget].map(({ scores }) => outcomeOf(scores))).toEqual([
      'pass',
      'pass',
      'inconclusive',
    ]);
    expect([runs.refund1.output, runs.refund2.output]).toEqual(['refunded 1', 'refunded 1']);
    expect(shop.sql('shop.db', 'SELECT DISTINCT status FROM orders')).toEqual([{ status: 'paid' }]);
    expect([runs.mock.output, runs.slow.output, runs.down.output]).toEqual([
      'It is 3',
      'TimeoutError',
      'OperationalError',
    ]);
    expect(runs.raise.ending).toMatchObject({
      reason: "KeyError: 'missing'",
      stack: expect.stringContaining('shop.py'),
    });

    rmSync(shop.path('shop.db'));
    for (const name of ['values', 'down'])
      expect(await shop.json(`replay ${runs[name].id}`, ENV)).toMatchObject({ reproduced: true, divergence: null });
    expect(JSON.stringify((await shop.json(`replay ${runs.handle.id}`, ENV)).divergence)).toContain(
      'Return plain data',
    );
    expect(existsSync(shop.path('shop.db'))).toBe(false);

    shop.write('prices.py', 'VAT = 30\n');
    const changed = await shop.json(`replay ${runs.total.id}`, ENV);
    expect(changed.divergence).toMatchObject({ kind: 'result', differences: [{ before: 20, after: 300 }] });
    expect(changed.code.join()).toContain('prices.py');
    shop.edit('shop.py', 'It is {total(7)}', 'It is {total(8)}');
    expect(await shop.json(`replay ${runs.total.id}`, ENV)).toMatchObject({
      reproduced: false,
      outcome: 'inconclusive',
    });
  });

  test('reaches no file, process, socket or bare database in a replay', async () => {
    const { url, asked } = await streamingModel();
    const env = { ...ENV, PORT: new URL(url).port };
    const shop = shopWith("['escapes', 'stray'].map((id) => ({ id, input: id }))");
    await shop.inquest('run suite.mjs --concurrency 1', env);
    const { escapes, stray } = await runsOf(shop);
    expect(escapes.captured.gaps).toEqual([expect.stringContaining('does not use httpx')]);
    expect(stray.captured.gaps.join()).toContain('tool total was not recorded');
    expect((await shop.inquest(`show ${stray.id}`)).stdout).toContain('replayable only as far as its gaps allow');
    rmSync(shop.path('escaped'));

    const replayed = await shop.json(`replay ${escapes.id}`, env);
    expect(replayed.reproduced).toBe(true);
    for (const attempt of ['writing a file', 'starting a process', 'a network connection', 'not wrapped in source()'])
      expect(replayed.notes.join()).toContain(attempt);
    expect([existsSync(shop.path('escaped')), shop.read('agent.log'), asked]).toEqual([false, 'x', ['/escaped']]);
    expect((await shop.json(`replay ${stray.id}`, env)).divergence.kind).toBe('miss');
  });

  test('keeps one process, until it dies or hangs', async () => {
    const inputs = ['pid', 'pid', 'die', 'sleep', 'pid', 'block', 'pid'];
    const shop = shopWith(JSON.stringify(inputs.map((input, at) => ({ id: `c${at}`, input }))), 'timeoutMs: 3000,');
    await shop.inquest('run suite.mjs --concurrency 1', ENV);
    const { c0, c1, c2, c3, c4, c5, c6 } = await runsOf(shop);
    expect([c3.ending.by, c5.ending.by]).toEqual(['timeout', 'timeout']);
    expect(c2.ending.reason).toContain('the Python process exited with 9');
    expect(c1.output).toBe(c0.output);
    expect(new Set([c0, c4, c6].map(({ output }) => output)).size).toBe(3);
    expect([c4.ending.by, c6.ending.by]).toEqual(['finished', 'finished']);
  });

  test('is explained and pinned', async () => {
    const shop = shopWith("[{ id: 'status', input: 'status', checks: [checks.contains('sent')] }]");
    await shop.inquest('run suite.mjs', ENV);
    const { id } = (await runsOf(shop)).status;
    shop.edit('shop.py', 'Path("shop.db").unlink(missing_ok=True)', '');
    shop.edit('shop.py', 'CREATE TABLE', 'CREATE TABLE IF NOT EXISTS');
    shop.edit('shop.py', 'INSERT INTO orders VALUES', 'INSERT OR IGNORE INTO orders VALUES');
    shop.sql('shop.db', "UPDATE orders SET status = 'sent' WHERE id = 7");
    expect(await shop.json(`replay ${id} --live data`, ENV)).toMatchObject({ outcome: 'pass' });
    expect(await shop.json(`explain ${id}`, ENV)).toMatchObject({ cause: 'data' });
    const pinned = await shop.json(`pin ${id}`, ENV);
    rmSync(shop.path('shop.db'));
    expect((await shop.json(`run ${pinned.file}`, ENV)).counts).toMatchObject({ fail: 1 });
    expect(Object.values(await runsOf(shop))[0].output).toBe('paid');
  });

  test.each([
    ['{ function: shop.py }', "such as 'agent.py:reply'"],
    ['{ function: gone.py:reply }', 'there is no such file'],
    ['{ function: prices.py:reply }', 'it has no function reply'],
    ['{ function: broken.py:reply }', 'broken.py", line 1'],
    ['{ function: prices.py:reply, python: ./none }', './none could not be started'],
  ])('refuses %s', async (options, message) => {
    const shop = project({
      'prices.py': '',
      'broken.py': 'import not_installed_here',
      'suite.yaml': `name: s\nagent: { python: ${options} }\nchecks: [{ contains: a }]\ncases: [{ id: a, input: a }]`,
    });
    expect(await shop.inquest('run suite.yaml', ENV)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(message),
    });
  });
});
