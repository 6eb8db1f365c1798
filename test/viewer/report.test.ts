import { pathToFileURL } from 'node:url';
import { describe, expect, onTestFinished, test } from 'vitest';
import { tallyStored } from '../../src/cli/gating.ts';
import { summarise } from '../../src/gate/verdict.ts';
import { experimentContents } from '../../src/report/html-experiment.ts';
import { experimentPayload, runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { IMPORTS, project } from '../support/project.ts';
import { aRun } from '../support/runs.ts';
import { serveParts } from '../support/serving.ts';
import { expectAccessible, hasChromium, openPage } from './support.ts';

const HOSTILE = '</script><!--<script><img src=x onerror=window.hit=1>$&';
const SUITE = `${IMPORTS}
const look = tool('look', () => ${JSON.stringify(HOSTILE)}, { writes: false });
export default defineSuite({
  name: 'support',
  agent: ({ messages }) => (process.env.BROKEN && messages[0].content !== 'c0' ? look() : 'fine'),
  cases: Array.from({ length: 8 }, (_, n) => ({ id: 'c' + n, input: 'c' + n })),
  checks: [checks.custom('fine', (run) => run.output === 'fine'), checks.custom('said', (run) => run.output !== '')],
});`;

/** The test fails if the file asks for anything but itself, or if its text has become markup. */
async function openReport(work, name = 'inquest-report.html') {
  const url = pathToFileURL(work.path(name)).href;
  const page = await openPage('about:blank');
  const requests = [];
  page.on('request', (request) => requests.push(request.url()));
  await page.goto(url);
  onTestFinished(async () => {
    expect(requests).toEqual([url]);
    expect(await page.evaluate(() => [window.hit, document.images.length, document.scripts.length])).toEqual([
      undefined,
      0,
      2,
    ]);
  });
  expect(await page.locator('meta[http-equiv]').getAttribute('content')).toMatch(
    /^default-src 'none'; script-src 'sha256-[^' ]+'; style-src 'sha256-[^' ]+'; connect-src 'none'/,
  );
  return page;
}

describe.runIf(hasChromium)('--report html', () => {
  test('run shows its verdict against a baseline file, and gate its own under --check', async () => {
    const work = project({ 'suite.mjs': SUITE });
    await work.inquest('run suite.mjs --store elsewhere --save-baseline baseline.json');
    const { code, json } = await work.inquest('run suite.mjs --baseline baseline.json --report html --json', {
      BROKEN: '1',
    });
    expect(code).toBe(1);
    const page = await openReport(work);
    await page.getByRole('heading', { name: 'It failed the gate' }).waitFor();
    await page.getByText(json.reasons[0]).waitFor();
    await page.getByRole('link', { name: 'Compare with its baseline' }).click();
    await page.getByRole('heading', { name: 'A regression: 7 cases got worse and 0 better' }).waitFor();
    expect(await page.getByRole('link', { name: 'c3 before' }).count()).toBe(0);
    await page.getByRole('link', { name: 'c3 after' }).click();
    await page.getByText(HOSTILE).first().waitFor();
    await expectAccessible(page);
    expect(await page.getByRole('link', { name: 'Replay' }).count()).toBe(0);
    await page.getByRole('link', { name: 'Evidence' }).click();
    await page.getByText('A report does not list forks.').waitFor();

    expect((await work.inquest('gate latest --check said --report html=out/said.html')).code).toBe(0);
    const gated = await openReport(work, 'out/said.html');
    await gated.getByRole('heading', { name: 'It passed the gate' }).waitFor();
    await gated.getByText('count only said').waitFor();
    await expect.poll(() => gated.getByRole('cell', { name: '1 of 1' }).count(), { timeout: 15_000 }).toBe(8);
    expect(await gated.locator('.tone-bad').count()).toBe(0);
  });

  test('fairness shows a hostile column and group as text', async () => {
    const rows = Array.from(
      { length: 200 },
      (_, n) => `${n < 100 ? HOSTILE : 'b'},${n % (n < 100 ? 5 : 2) === 0},${n % 3 === 0}`,
    );
    const column = HOSTILE.replaceAll(' ', '/');
    const work = project({ 'loans.csv': [`${column},ok,repaid`, ...rows].join('\n') });
    const { code } = await work.inquest(
      `fairness loans.csv --decision ok=true --outcome repaid=true --group ${column} --report html`,
    );
    expect(code).toBe(1);
    const page = await openReport(work);
    await page.getByRole('heading', { name: `Error rates by ${column}` }).waitFor();
    await page.locator('svg').getByText('Four fifths').waitFor();
    expect(await page.getByRole('row', { name: HOSTILE }).first().innerText()).toMatch(
      /Fail\s+20% \(13.3% to 28.8%\)\s+20 of 100/,
    );
    await expectAccessible(page);
  });

  test('fidelity draws both distributions, and undefined correlations as such', async () => {
    const csv = (first) =>
      [
        `${HOSTILE},age,city`,
        ...Array.from({ length: 100 }, (_, n) => `${first(n)},${20 + (n % 40)},${n % 2 ? HOSTILE : 'Leeds'}`),
      ].join('\n');
    const work = project({ 'real.csv': csv((n) => n * 1.5), 'made.csv': csv(() => 7.5) });
    expect((await work.inquest('fidelity real.csv made.csv --report html')).code).toBe(1);
    const page = await openReport(work);
    expect(await page.getByRole('heading', { level: 3 }).first().innerText()).toBe(HOSTILE);
    const chart = page.getByRole('figure').last();
    await expect.poll(() => chart.locator('.recharts-rectangle').count(), { timeout: 15_000 }).toBe(4);
    const cells = (name) => page.getByRole('table', { name, exact: true }).locator('tbody td').allInnerTexts();
    expect(await cells('Real')).not.toContain('n/a');
    expect(await cells('Difference: synthetic minus real')).toEqual(['n/a', 'n/a', '.00']);
    await expectAccessible(page);
  });
});

test('a report that cannot hold every run keeps the failures, and counts what it left out', async () => {
  const { store } = await serveParts([]);
  const experiment = { id: 'e1', origin: 'import', name: 'log', startedAt: '2026-01-06T10:00:00.000Z', planned: 5 };
  await store.append(experimentPayload(experiment));
  for (const [id, outcome] of Object.entries({ p1: 'pass', p2: 'pass', huge: 'fail', f1: 'fail', f2: 'error' })) {
    const messages = [{ role: 'user', content: 'word '.repeat(id === 'huge' ? 30_000 : 1) }];
    await store.append(
      runPayload(aRun({ id, experiment: 'e1', case: id, trial: 0, messages })),
      scoresPayload(id, [{ check: 'c', outcome, reason: '' }]),
    );
  }
  const judged = { experiment, tally: await tallyStored(store, experiment, null), gate: null };
  const { answers, notes } = await experimentContents(
    store,
    { ...judged, summary: summarise(judged) },
    { runs: 4, megabytes: 0.1 },
  );
  expect(Object.keys(answers).flatMap((to) => /^\/viewer\/runs\/(\w+)$/.exec(to)?.[1] ?? [])).toEqual([
    'f1',
    'f2',
    'p1',
  ]);
  expect(notes).toEqual([expect.stringContaining('no page for 2 of the 5 runs, of which 1 did not pass')]);
});

test('a report reads only so far back in a long ledger, and says so', async () => {
  const { store } = await serveParts([]);
  const experiments = ['old', 'recent', 'now'].map((id) => ({
    id,
    origin: 'import',
    name: 's',
    startedAt: '',
    planned: 1,
  }));
  for (const experiment of experiments) {
    const { id } = experiment;
    const run = runPayload(aRun({ id, experiment: id, case: 'a', trial: 0 }));
    await store.append(
      experimentPayload(experiment),
      run,
      scoresPayload(id, [{ check: 'c', outcome: 'pass', reason: '' }]),
    );
  }
  const judged = { experiment: experiments[2], tally: await tallyStored(store, experiments[2], null), gate: null };
  const { answers, notes } = await experimentContents(
    store,
    { ...judged, summary: summarise(judged) },
    { earlierEntries: 5 },
  );
  expect(answers['/viewer/experiments/now/history'].items.map(({ id }) => id).sort()).toEqual(['now', 'recent']);
  expect(notes).toEqual([expect.stringContaining('sealed before entry 2')]);
});
