import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { within } from '../../src/capture/context.ts';
import { Injector } from '../../src/capture/faults.ts';
import { Recorder } from '../../src/capture/recorder.ts';
import { Secrets } from '../../src/core/secrets.ts';
import { agents, checks, runCase } from '../../src/index.ts';
import { project, ROOT } from '../support/project.ts';
import { aRun } from '../support/runs.ts';
import { serve } from '../support/server.ts';
import { chatServer, hasChromium, outcomeOn, PIECES, SELECTORS } from './support.ts';

/** The reply to each message, with a fault at the page's first request to /chat. */
async function withFault(kind, options, ...turns) {
  const injector = new Injector([{ at: '/chat', kind, call: 1 }]);
  const recorder = new Recorder({ secrets: Secrets.fromEnvironment({}), injector });
  const agent = agents.browser({ ...SELECTORS, ...options });
  const replies = [];
  for (const content of turns) {
    const input = { messages: [{ role: 'user', content }], threadId: 't', vars: {}, setup: {} };
    replies.push(await within({ recorder, step: null }, () => agent(input)).catch(({ message }) => message));
  }
  recorder.close();
  await recorder.cleanUp();
  return { replies, steps: recorder.steps };
}

describe.skipIf(!hasChromium)('agents.browser', () => {
  it('gives the partial text and the banner when the stream is cut, and recovers at the next turn', async () => {
    const { url, turns } = await chatServer();
    const { replies, steps } = await withFault('cut', { url }, 'quick', 'again');
    expect(replies).toEqual([
      `${PIECES[0]}${PIECES[1].trim()}\n\nSomething went wrong: network error`,
      'Heard quick + again',
    ]);
    expect(steps[1]).toMatchObject({ parent: 0, name: 'POST /chat', injected: 'cut' });
    expect(turns()).toHaveLength(2);
    expect(await outcomeOn(aRun({ steps: steps.slice(0, 2) }), checks.streamed())).toBe('fail');
  });

  it.each([
    ['error', '500'],
    ['rateLimit', '429'],
    ['timeout', 'Failed to fetch'],
  ])('puts the fault %s in place of the server', async (kind, shown) => {
    const { url, turns } = await chatServer();
    expect((await withFault(kind, { url }, 'hi')).replies).toEqual([`Something went wrong: ${shown}`]);
    expect(turns()).toEqual([]);
  });

  it('says what a page that hangs was showing', async () => {
    const { url } = await chatServer();
    const { replies } = await withFault('cut', { url: `${url}/?careless`, timeoutMs: 6000 }, 'quick');
    expect(replies[0]).toMatch(/did not finish in 6000 ms .*#typing.*it was showing "Your order left on Monday"$/);
  });

  it('refuses a reply past the limit', async () => {
    const flood =
      "log.append(Object.assign(document.createElement('p'), { className: 'bot', textContent: 'x'.repeat(2 ** 25 + 1) }))";
    const page = `<pre id="log"></pre><textarea id="box"></textarea><button id="send" onclick="${flood}">Send</button>`;
    const { url } = await serve((_request, response) => response.setHeader('content-type', 'text/html').end(page));
    const { ending } = await runCase(agents.browser({ ...SELECTORS, url }), 'hi');
    expect(ending.reason).toMatch(/the reply .*32 MiB/);
  });

  it('opens a widget in a frame, sends with Enter, and waits for a mark of completion', async () => {
    const { url } = await chatServer();
    const widget = {
      click: ['#launch'],
      frame: 'iframe',
      ready: '.bot',
      input: '#box',
      replies: '.bot',
      done: '.finished',
    };
    const run = await runCase(agents.browser({ url: `${url}/framed`, ...widget }), { turns: ['a', 'quick'] });
    expect([run.messages[1].content, run.output]).toEqual(['Heard a', PIECES.join('')]);
  });

  it('starts from a saved login', async () => {
    const { url, turns } = await chatServer();
    const cookie = { name: 'user', value: 'ann', domain: '127.0.0.1', path: '/' };
    const storageState = project({ 'login.json': JSON.stringify({ cookies: [cookie] }) }).path('login.json');
    await runCase(agents.browser({ url, ...SELECTORS, storageState }), 'hi');
    expect(turns()[0].headers.cookie).toBe('user=ann');
  });

  it('names a selector that it cannot use, and a browser that is not there', async () => {
    const { url } = await chatServer();
    const reason = async (more) => (await runCase(agents.browser({ url, ...SELECTORS, ...more }), 'hi')).ending.reason;
    expect(await reason({ input: 'p' })).toMatch(/^could not type into p: strict mode violation/);
    expect(await reason({ replies: 'p[' })).toMatch(/^could not watch the page: .*not a valid selector/);
    expect(await reason({ executable: './no-such-browser' })).toContain('There is no browser at ./no-such-browser.');
  });
});

it('needs exactly one completion signal', () => {
  for (const signals of [{ busy: undefined }, { done: '.finished' }])
    expect(() => agents.browser({ url: 'http://127.0.0.1', ...SELECTORS, ...signals })).toThrow('needs one signal');
});

it("looks for playwright-core in the user's project, and says how to install it", async () => {
  const options = JSON.stringify({ url: 'http://127.0.0.1', ...SELECTORS, executable: './no-such-browser' });
  const app = project({
    'main.mjs': `const { agents, runCase } = await import(process.env.COPY);
      console.log((await runCase(agents.browser(${options}), 'hi')).ending.reason);`,
  });
  // A copy of the package that, like a global one, cannot see its peers.
  const elsewhere = project();
  cpSync(join(ROOT, 'dist'), elsewhere.path('dist'), { recursive: true, filter: (path) => !path.endsWith('cjs') });
  for (const name of ['fastest-levenshtein', 'eventsource-parser', 'picocolors'])
    elsewhere.link(name, join(ROOT, 'node_modules', name));
  const env = { COPY: elsewhere.path('dist/index.js'), NODE_PATH: '' };
  expect((await app.node('main.mjs', env)).stdout).toContain('npm install -D playwright-core');
  app.link('playwright-core', join(ROOT, 'node_modules/playwright-core'));
  expect((await app.node('main.mjs', env)).stdout).toContain('There is no browser');
});
