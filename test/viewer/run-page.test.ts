import { describe, expect, test } from 'vitest';
import { viewer } from '../../src/server/viewer.ts';
import { runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { aRun } from '../support/runs.ts';
import { serveParts } from '../support/serving.ts';
import { agent, longRun, modelCall, queryStep, tamper, thrown, user } from './run-samples.ts';
import { expectAccessible, hasChromium, openPage } from './support.ts';

async function opened(run, score, rest = '') {
  const { url, store } = await serveParts([viewer()]);
  await store.append(
    runPayload(run),
    scoresPayload(run.id, [{ check: 'polite', outcome: 'fail', reason: 'rude', ...score }]),
  );
  const page = await openPage(`${url}/runs/${run.id}${rest}`);
  return { url, store, page, detail: page.getByRole('region', { name: 'Selected step' }) };
}

/** Waits until it is on the screen, and not scrolled out of its pane. */
function inView(page, selector) {
  return page.waitForFunction((wanted) => {
    const element = document.querySelector(wanted);
    const box = element?.getBoundingClientRect();
    return box && element.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
  }, selector);
}

describe.runIf(hasChromium)('the page of a run', () => {
  test("opens a judge's own call, apart from the agent's steps", async () => {
    const input = { system: 'Is this polite?', prompt: 'Go away' };
    const { steps } = aRun({ steps: [modelCall([], 'No, it is curt.', { kind: 'judge', input })] });
    const { page } = await opened(aRun({ steps: [modelCall([user('Hello')], 'Go away')] }), { steps });
    const checks = page.getByRole('region', { name: 'Checks' });
    await checks.getByText('What the check did: 1 step').press('Enter');
    await checks.locator('summary', { hasText: 'No, it is curt.' }).press('Enter');
    await checks.getByRole('region', { name: 'Prompt' }).getByText('Is this polite?').waitFor();
    expect(await checks.getByRole('region', { name: 'Reply' }).innerText()).toMatch(/^Judge/);
    expect(await page.getByRole('treeitem').count()).toBe(1);
    await expectAccessible(page);
  });

  test('shows markup as text wherever it is, and nothing runs or loads', async () => {
    const markup = (place) => `<img src=/loaded onerror=ran=1><script>ran=1</script>${place}`;
    const steps = [
      {
        kind: 'tool',
        name: markup('name'),
        input: { [markup('key')]: 1 },
        output: markup('result'),
        error: thrown(markup('error')),
        injected: 'instruction',
      },
      queryStep(markup('sql'), [{ [markup('column')]: markup('cell') }], { parent: 0 }),
      modelCall([user(markup('prompt'))], markup('reply')),
    ];
    const messages = [user(markup('user')), { role: 'tool', content: markup('tool') }, agent(markup('agent'))];
    const run = aRun({ name: markup('title'), messages, steps, vars: { a: markup('vars') } });
    const { page, detail } = await opened(run, { reason: `said "${markup('agent')}"`, check: markup('check') });
    const shows = async (within, ...places) => {
      for (const place of places) await within.getByText(markup(place)).first().waitFor();
      const found = await page.evaluate(() => ({
        elements: document.querySelectorAll('#root :is(img, script)').length,
        ran: 'ran' in window,
        loaded: performance.getEntriesByType('resource').some(({ name }) => name.endsWith('/loaded')),
      }));
      expect(found).toEqual({ elements: 0, ran: false, loaded: false });
    };
    await shows(page, 'title', 'user', 'tool', 'name');
    await shows(page.getByRole('region', { name: 'Checks' }), 'check', 'agent');
    expect(await page.locator('mark').textContent()).toBe(markup('agent'));
    for (const [index, places] of [
      ['key', 'result', 'error'],
      ['sql', 'column', 'cell'],
      ['prompt', 'reply'],
    ].entries()) {
      await page.getByRole('treeitem').nth(index).click();
      await shows(detail, ...places);
    }
    await expectAccessible(page);
    await page.getByRole('link', { name: 'Evidence' }).click();
    await shows(page, 'vars', 'sql');
    await page.getByText('inquest verify').waitFor();
    await expectAccessible(page);
  });

  test('has a content security policy that stops an inline script, should one ever get into the page', async () => {
    const { url, page: watched } = await opened(aRun(), {});
    const page = await watched.context().newPage();
    const address = `${url}/runs/r1`;
    const served = await fetch(address);
    const body = (await served.text()).replace('<div id="root">', '<script>window.ran = true</script>$&');
    const ranWith = async (headers) => {
      await page.route(address, (route) => route.fulfill({ body, headers, contentType: 'text/html' }), { times: 1 });
      await page.goto(address);
      return page.evaluate(() => 'ran' in window);
    };
    expect(await ranWith({})).toBe(true);
    expect(await ranWith({ 'content-security-policy': served.headers.get('content-security-policy') })).toBe(false);
    await expect(page.evaluate(() => document.body.insertAdjacentHTML('beforeend', '<b></b>'))).rejects.toThrow(
      'TrustedHTML',
    );
  });

  test('opens 2,000 steps and 1,000 messages at the failure, with few rows, and is walked by keyboard', async () => {
    const { page, detail } = await opened(longRun(500), { blame: { step: 1500, message: 751 } });
    await inView(page, '.message.noted');
    await inView(page, '#step-1500[aria-selected=true]');
    await detail.getByRole('heading', { name: 'find_375' }).waitFor();
    expect(await page.getByRole('treeitem').count()).toBeLessThan(50);
    expect(await page.locator('.message').count()).toBeLessThan(50);
    expect(await page.locator('.step.lit').evaluateAll((rows) => rows.map(({ id }) => id))).toEqual(
      [1500, 1501, 1502, 1503].map((id) => `step-${id}`),
    );

    const press = async (keys, step) => {
      for (const key of keys) await page.keyboard.press(key);
      await inView(page, `#step-${step}[aria-selected=true]`);
      expect(new URL(page.url()).search).toBe(`?step=${step}`);
    };
    await page.getByRole('tree').focus();
    await press(['ArrowDown'], 1501);
    await detail.getByRole('cell', { name: '375' }).waitFor();
    await press(['ArrowLeft'], 1500);
    await page.keyboard.press('ArrowLeft');
    await page.locator('#step-1501').waitFor({ state: 'detached' });
    await press(['ArrowDown'], 1502);
    await press(['End', 'ArrowUp', 'ArrowUp'], 1997);
    await press(['End'], 1999);
    await detail.getByRole('button', { name: 'Show the 986 between' }).press('Enter');
    await detail.getByText('Answer 0:').waitFor();
    expect(await page.locator('.message').count()).toBeLessThan(80);
    await page.getByRole('button', { name: 'Turn 500' }).press('Enter');
    await page.locator('#step-1996.lit').waitFor();
    await page.reload();
    await inView(page, '#step-1996.lit');
  });

  test('draws no bars without times, unfolds a long result, and says when a run is tampered with or erased', async () => {
    const messages = [user('I am Zebediah'), { role: 'tool', content: `${'word '.repeat(500)}THE END` }];
    const { page, store } = await opened(aRun({ messages, steps: [{ start: null, end: null }] }), {}, '?step=99');
    await page.getByText('No times were recorded').waitFor();
    expect(await page.locator('.track, .message.noted, .step-pane').count()).toBe(0);
    expect(await page.content()).not.toContain('THE END');
    await page.getByRole('button', { name: 'Show all 2,507 characters' }).click();
    await page.getByText('THE END').waitFor();

    const swap = async (from, to, heading) => {
      tamper(store, `UPDATE payloads SET body = replace(body, '${from}', '${to}')`);
      await page.reload();
      await page.getByRole('heading', { name: heading }).waitFor();
    };
    await swap('rude', 'kind', 'This run is not as it was sealed');
    await page.getByText('Its content was changed after sealing.').waitFor();
    await expectAccessible(page);
    await swap('"reason":"kind', '"reason":"rude', 'Its one check failed');
    await store.erase({ target: { text: 'Zebediah' }, actor: 'x', reason: '', preview: false });
    await page.reload();
    await page.getByRole('heading', { name: 'This run was erased' }).waitFor();
    await page.getByText('Seal holds').waitFor();
    expect(await page.content()).not.toContain('Zebediah');
  });
});
