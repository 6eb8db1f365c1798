import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { addToken } from '../../src/server/tokens.ts';
import { viewer } from '../../src/server/viewer.ts';
import { runPayload } from '../../src/store/payloads.ts';
import { project } from '../support/project.ts';
import { aRun } from '../support/runs.ts';
import { serveParts } from '../support/serving.ts';
import { expectAccessible, hasChromium, openPage } from './support.ts';

// The OpenAPI document would silently describe both by one of them.
test('no two schemas share a name', () => {
  const folder = new URL('../../src/browse/schema/', import.meta.url);
  const text = readdirSync(folder)
    .map((name) => readFileSync(new URL(name, folder), 'utf8'))
    .join('');
  const names = [...text.matchAll(/meta\(\{\s+id: '(\w+)'/g)].map(([, name]) => name);
  expect(names).toContain('Decision');
  expect(names.filter((name, at) => names.indexOf(name) !== at)).toEqual([]);
});

describe.runIf(hasChromium)('the shell', () => {
  test('asks for a token, shows nothing without one, and forgets on signing out', async () => {
    const file = project().path('tokens');
    const token = addToken(file, 'reader@example.com', ['read']);
    const { url, store } = await serveParts([viewer()], { tokens: file });
    await store.append(runPayload(aRun({ messages: [{ role: 'user', content: 'Where is order 7?' }] })));
    const page = await openPage(`${url}/runs`);
    const signIn = async (text) => {
      await page.getByLabel('Token', { exact: true }).fill(text);
      await page.keyboard.press('Enter');
    };
    await signIn('inq_wrong');
    await page.getByText('That token is not known').waitFor();
    await expectAccessible(page);
    await signIn(token);
    await page.getByRole('link', { name: 'Where is order 7?' }).waitFor();
    await page.getByRole('button', { name: 'Sign out' }).click();
    await page.getByRole('heading', { name: 'Sign in' }).waitFor();
    expect(await page.content()).not.toContain('order 7');
  });

  test('draws only the rows in view, pages to the end of a long list, and says when the server has gone', async () => {
    const { url, store, close } = await serveParts([viewer()]);
    const runs = Array.from({ length: 300 }, (_, n) =>
      aRun({ id: `r${n}`, messages: [{ role: 'user', content: `Question ${n}` }] }),
    );
    await store.append(...runs.map((run) => runPayload(run)));
    const page = await openPage(`${url}/runs`);
    await page.getByRole('link', { name: 'Question 299' }).waitFor();
    await page.waitForFunction(() => {
      document.querySelector('.virtual').scrollBy(0, 5000);
      return [...document.links].some(({ text }) => text === 'Question 0');
    });
    expect(await page.getByRole('row').count()).toBeLessThan(60);
    await expectAccessible(page);
    await close();
    await page.getByText('The server cannot be reached').waitFor();
  });
});
