import { readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { all, opened } from '../team/support.ts';
import { sendSpans, spansAreKept } from './drivers.ts';
import { LOAD } from './shop.ts';
import { LONG_RUN, sharedShop, Trial } from './trial.ts';

const shop = sharedShop();
const repeats = LONG_RUN ? 4 : 0;

test('eight writers of different kinds make one store at once, and each one’s work is in it', { repeats }, async () => {
  shop.reset();
  rmSync(shop.work.path('.inquest'), { recursive: true });
  const trial = new Trial(shop, {});
  const commands = [
    'run load.mjs',
    'run desk.mjs',
    'import chats.jsonl',
    'import desk.bundle',
    'fairness people.json --decision member=true --group plan',
  ];
  const [acknowledged, ...ended] = await Promise.all([
    sendSpans(trial.start('serve --port 0 --quiet-seconds 0.02')),
    ...['record', 'log'].map((how) => shop.work.start(['app.mjs', how], shop.env).done),
    ...commands.map((command) => trial.start(command).done),
  ]);
  expect(ended.filter(({ code, stderr }) => code === 2 || /^error/m.test(stderr))).toEqual([]);

  const store = await opened(shop.work.path('.inquest'), 'read');
  const runs = await all(store.runs());
  const [recorded, logged, ...results] = ended;
  const ids = `${recorded.stderr}${logged.stderr}`.match(/[0-9a-f]{16}/g);
  expect(runs.filter(({ id }) => ids.includes(id))).toHaveLength(12);
  const sizes = results.slice(0, 4).map(({ json }) => runs.filter((run) => run.experiment === json.experiment).length);
  expect(sizes).toEqual([LOAD.cases * LOAD.trials, 4, 30, 4]);
  expect((await store.findAudit('latest')).id).toBe(results[4].json.audit);
  expect(acknowledged).toHaveLength(6);
  await spansAreKept({ store, acknowledged });
  expect((await store.verify()).problems).toEqual([]);
  expect(shop.work.read('.inquest/.gitignore')).toMatch(/^(\*\n)+$/);
});

test('eight writers that share files make one signing key, and keep every pin and token', { repeats }, async () => {
  shop.reset();
  const { work } = shop;
  rmSync(work.path('config'), { recursive: true });
  const trial = new Trial(shop, {});
  const commands = [
    'checkpoint --out signed.txt',
    'checkpoint --out signed.txt',
    'export latest --out new.bundle',
    ...['a', 'b'].map((name) => `token ${name} --role read --tokens tokens`),
    ...['a', 'b', 'c'].map((id) => `pin latest --id ${id}`),
  ];
  const ended = await Promise.all(commands.map((command) => trial.start(command).done));
  expect(ended.filter(({ code }) => code !== 0)).toEqual([]);

  const keys = new Set(ended.slice(0, 3).map(({ json }) => json.key));
  expect(keys.size).toBe(1);
  expect((await trial.start(`verify --checkpoint signed.txt --key ${[...keys]}`).done).json.ok).toBe(true);
  expect(readdirSync(work.path('config/inquest'))).toEqual(['signing-key']);
  expect(
    work
      .read('tokens')
      .match(/(?<=^[0-9a-f]{64} read ).*/gm)
      .sort(),
  ).toEqual(['a', 'b']);
  const { pins } = parse(work.read('desk.pins.yaml'));
  expect(pins.map(({ id }) => id).sort()).toEqual(['a', 'b', 'c']);
});
