// Times the viewer's pages in Chromium on a store of 100,000 runs and on a run of 2,000 steps, beside the demo's store.
// Usage: node bench/viewer.mjs [runs]
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { browse, inquest, jiti } from '../scripts/browsing.mjs';

const RUNS = Number(process.argv[2] ?? 100_000);
const ROUNDS = 7;
const { openStore } = await jiti.import('../src/store/store.ts');
const { experimentPayload, runPayload, scoresPayload } = await jiti.import('../src/store/payloads.ts');
const { longRun } = await jiti.import('../test/viewer/run-samples.ts');

/** Copies of the demo's runs: half in production, a quarter in experiments of 100, and a quarter in the newest one. */
async function fill(folder, runs) {
  const { run: failed } = inquest(folder, 'demo');
  const store = await openStore(join(folder, '.inquest'), 'write');
  const { experiment: first } = (await store.run(failed)).run;
  const experiment = await store.findExperiment(first);
  const samples = await Promise.all((await store.runIds(first)).map((id) => store.run(id)));
  let made = 0;
  const add = async (id, count) => {
    const cases = Array.from({ length: count }, (_, index) => ({ id: `case-${index}`, version: '1' }));
    if (id)
      await store.append(experimentPayload({ ...experiment, id, planned: count, plan: { ...experiment.plan, cases } }));
    for (let start = 0; start < count; start += 1000) {
      const payloads = cases.slice(start, start + 1000).flatMap((planned) => {
        const { run, scores } = samples[made++ % samples.length];
        const startedAt = new Date(Date.now() - (runs - made) * 20_000).toISOString();
        const place = id ? { experiment: id, case: planned.id } : { origin: 'record', experiment: null, case: null };
        return [runPayload({ ...run, ...place, id: `run-${made}`, startedAt }), scoresPayload(`run-${made}`, scores)];
      });
      await store.append(...payloads);
    }
  };
  await add(null, runs / 2);
  for (let index = 0; index < Math.floor(runs / 400); index++) await add(`small-${index}`, 100);
  await add('newest', runs / 4);
  if (runs > 1000) await store.append(runPayload(longRun(500)));
  await store.close();
  return { failed, first };
}

/** From the start of loading until the view's rows are drawn, and nothing is still on its way. */
async function load(page, address) {
  await page.goto(address, { waitUntil: 'commit' });
  const drawn = () => document.querySelector('h1') && !document.querySelector('.loading') && performance.now();
  const took = await (await page.waitForFunction(drawn, undefined, { timeout: 300_000 })).jsonValue();
  const [failure] = await page.getByRole('alert').allInnerTexts();
  if (failure) throw new Error(`${address}: ${failure}`);
  return took;
}

async function measure(runs) {
  const folder = mkdtempSync(join(tmpdir(), 'inquest-bench-'));
  try {
    const { failed, first } = await fill(folder, runs);
    const pages = {
      Experiments: '/experiments',
      'An experiment': '/experiments/newest',
      'Two compared': `/experiments/newest/compare?with=${first}`,
      Production: '/production',
      'A search': '/production?search=order&outcome=fail',
      Review: '/review',
      'A run': `/runs/${failed}`,
      'A run of 2,000 steps': `/runs/${runs > 1000 ? 'long' : failed}`,
    };
    return await browse(folder, [], async (url, page) => {
      const start = performance.now();
      const secondsUntil = async (list) => {
        while (!(await fetch(`${url}/viewer/${list}`)).ok) await sleep(100);
        return (performance.now() - start) / 1000;
      };
      const times = { newestRuns: await secondsUntil('runs'), indexing: await secondsUntil('experiments') };
      await load(page, `${url}/audits`);
      for (const [name, path] of Object.entries(pages)) {
        times[name] = [];
        for (let round = 0; round < ROUNDS; round++) times[name].push(await load(page, url + path));
      }
      return times;
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

const { newestRuns: _newestRuns, indexing: _indexing, ...small } = await measure(8);
const large = await measure(RUNS);
const median = (values) => Math.round(values.toSorted((a, b) => a - b)[ROUNDS >> 1]);
console.log(
  `Node ${process.version}, ${cpus().length} × ${cpus()[0].model}; medians of ${ROUNDS} whole page loads, in ms`,
);
console.log(`| Page | Demo | ${RUNS} runs | Ratio | First load, demo | First load |`);
for (const [name, times] of Object.entries(small)) {
  const cells = [median(times), median(large[name]), (median(large[name]) / median(times)).toFixed(2)];
  console.log(`| ${[name, ...cells, Math.round(times[0]), Math.round(large[name][0])].join(' | ')} |`);
}
console.log(`The newest runs were listed ${large.newestRuns.toFixed(1)} s after the server started.`);
console.log(`Lists were ready ${large.indexing.toFixed(1)} s after the server started.`);
process.exit(0);
