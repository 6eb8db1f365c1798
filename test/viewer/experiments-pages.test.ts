import { describe, expect, test } from 'vitest';
import { viewer } from '../../src/server/viewer.ts';
import { many } from '../support/results.ts';
import { serveParts } from '../support/serving.ts';
import { sealExperiment, sealRuns } from './experiment-samples.ts';
import { expectAccessible, hasChromium, openPage } from './support.ts';

describe.runIf(hasChromium)('the pages of experiments', () => {
  test('lead from an empty store to a running experiment, its verdict and the failed run', async () => {
    const { url, store } = await serveParts([viewer()]);
    const page = await openPage(url);
    await page.getByText('inquest init').waitFor();
    await sealExperiment(store, 'e', { fine: 'p' }, { planned: 2 });
    await sealExperiment(store, 'long', { a: 'p' }, { name: 'a-long-export.json, '.repeat(8) });
    await page.getByRole('link', { name: 'shop e' }).waitFor();
    await page.getByLabel('Suite').waitFor();
    await expectAccessible(page);
    await page.getByRole('link', { name: 'shop e' }).click();
    expect(await page.getByRole('progressbar').getAttribute('value')).toBe('1');
    await sealRuns(store, 'e', { rude: 'f' });
    await page.getByRole('heading', { name: 'It failed the gate' }).waitFor();
    expect(await page.locator('.callout').innerText()).toContain('polite: it said <b>no</b>');
    await page.locator('.callout').getByRole('link', { name: 'rude' }).press('Enter');
    await page.waitForURL('**/runs/e.rude.0');
  });

  test('filter the grid through the URL, and compare with the experiment before', async () => {
    const { url, store } = await serveParts([viewer()]);
    const shared = { ...many(150, 'p', 'orders_'), 'chat/angry': 'pf', 'chat/calm': 'pp' };
    await sealExperiment(store, 'old', { ...shared, fraud_1: 'pp', mended: 'f' });
    await sealExperiment(store, 'new', { ...shared, fraud_1: 'ff', mended: 'p' });
    const page = await openPage(`${url}/experiments/new`);
    const grid = page.getByRole('region', { name: 'Grid of cases' });
    const hrefOf = (name) => page.getByRole('link', { name }).getAttribute('href');
    expect(await hrefOf('Fail: fraud_1, trial 1')).toBe('/runs/new.fraud_1.1');
    expect(await grid.getByRole('row').count()).toBeLessThan(50);
    await page.getByText('over 2 experiments').waitFor();
    await expectAccessible(page);

    await page.getByLabel('Find a case').fill('orders_149');
    await grid.getByRole('link', { name: 'Pass: orders_149' }).waitFor();
    expect(page.url()).toContain('search=orders_149');
    await page.getByRole('button', { name: 'Clear filters' }).click();
    await page.waitForURL('**/experiments/new');
    await page.getByLabel('Columns').selectOption('personas');
    await grid.getByRole('columnheader', { name: 'angry' }).waitFor();

    await page.getByRole('link', { name: 'Compare with the one before' }).click();
    expect(await hrefOf(/fraud_1 before/)).toBe('/runs/old.fraud_1.0');
    expect(await hrefOf(/mended after/)).toBe('/runs/new.mended.0');
    await expectAccessible(page);
  });
});
