import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { project, ROOT } from '../support/project.ts';
import { hasPython, PYTHON } from '../support/python.ts';
import { ENV, runsOf } from './support.ts';

const EXAMPLE = ['agent.py', 'crm.sql', 'stand_in.py', 'suite.yaml'];

test.runIf(hasPython())('a LangGraph agent fails, drifts, replays offline and is fixed', async () => {
  const shop = project(
    Object.fromEntries(EXAMPLE.map((name) => [name, readFileSync(join(ROOT, 'examples/python', name))])),
  );
  const model = spawn(PYTHON, ['stand_in.py', '0'], { cwd: shop.dir });
  onTestFinished(() => void model.kill());
  const env = { ...ENV, OPENAI_BASE_URL: String(await once(model.stdout, 'data')).trim() };

  const ran = await shop.inquest('run suite.yaml --json', { ...env, OPENAI_API_KEY: 'stand-in-key-4471' });
  expect([ran.code, ran.json.counts]).toMatchObject([1, { pass: 1, fail: 1 }]);
  const { id, steps, captured } = (await runsOf(shop))['spaced-card'];
  expect(steps.map(({ kind, parent }) => [kind, parent])).toEqual([
    ['model', null],
    ['tool', null],
    ['query', 1],
    ['model', null],
    ['span', null],
  ]);
  expect(captured).toEqual({ tools: true, models: true, data: true });
  expect(shop.storeBytes()).not.toContain('stand-in-key-4471');

  model.kill();
  shop.sql('crm.db', 'DELETE FROM customers WHERE id = 8821');
  expect(await shop.json(`drift ${id}`, env)).toMatchObject({
    drifted: true,
    reads: [{ source: 'crm', removed: [{ id: 8821, name: 'Noor' }] }],
    code: [],
  });
  expect(await shop.json(`replay ${id}`, env)).toMatchObject({ reproduced: true, outcome: 'fail' });

  shop.edit('agent.py', String.raw`r"\b\d{16}\b"`, String.raw`r"\b\d(?:[ -]?\d){15}\b"`);
  const fixed = await shop.json(`replay ${id}`, env);
  expect(fixed).toMatchObject({ outcome: 'pass', divergence: { kind: 'reply' } });
  expect(fixed.code.join()).toContain('agent.py');
  // The agent seeds that row each time that it is imported.
  expect(shop.sql('crm.db', 'SELECT id FROM customers')).toEqual([{ id: 7 }]);
});
