import axe from 'axe-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { borrowBrowser } from '../../src/agents/chromium.ts';

export { hasChromium } from '../agents/support.ts';

export const LAPTOP = { width: 1366, height: 850 };
export const PHONE = { width: 390, height: 800 };

let lent;
afterAll(async () => {
  await (await lent?.browser)?.close();
});

/**
 * A page in a browser profile of its own. The test fails if the page throws, breaks its content security policy, or
 * asks anything of another host.
 */
export async function openPage(url, options = {}) {
  lent ??= borrowBrowser(undefined);
  const context = await (await lent.browser).newContext({ viewport: LAPTOP, ...options });
  context.setDefaultTimeout(30_000);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on(
    'console',
    (message) => /Content.Security.Policy|Trusted/i.test(message.text()) && faults.push(message.text()),
  );
  page.on('request', (request) => new URL(request.url()).origin !== new URL(url).origin && faults.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Axe finds nothing serious, on a laptop in light and on a phone in dark, and the page never scrolls sideways. */
export async function expectAccessible(page) {
  await page.evaluate(axe.source);
  for (const [colorScheme, viewport] of Object.entries({ dark: PHONE, light: LAPTOP })) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    // A chart shrinks a moment after the window does.
    const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
    await expect.poll(overflow, { timeout: 15_000, message: 'the page scrolls sideways' }).toBeLessThanOrEqual(0);
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }));
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    expect(serious.map(({ id, nodes }) => `${colorScheme} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual(
      [],
    );
  }
}

/** The answer of a GET, which must fit its schema with nothing left over. */
export async function answerOf(url, schema) {
  let response = await fetch(url);
  // Like the page, it asks again while the store is being indexed.
  while (response.status === 503) response = await fetch(url);
  const answer = await response.json();
  expect(response.status, answer.message).toBe(200);
  expect(schema.parse(answer)).toEqual(answer);
  return answer;
}
