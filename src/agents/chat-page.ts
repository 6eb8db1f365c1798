import type { BrowserContext, Frame } from 'playwright-core';
import { messageOf } from '../core/errors.ts';
import { MAX_REPLY_BYTES, overLimit } from '../core/limits.ts';
import type { BrowserOptions } from './browser-options.ts';
import { borrowBrowser } from './chromium.ts';
import { type Sight, type Watch, watchTurn } from './in-page.ts';
import { interceptRequests } from './page-requests.ts';
import type { Connection } from './remote.ts';
import { Filler, usesEnvironment } from './template.ts';
import { offTheClock, type Turn } from './turn.ts';

const REPORT = '__inquestSaw';
const TIMEOUT_MS = 30_000;

/** One trial's page. The page keeps the history, as it does for a person. */
export class ChatPage implements Connection {
  readonly reportsTools = false;
  private readonly options: BrowserOptions;
  private readonly timeoutMs: number;
  private chat: Frame | undefined;
  private turn: Turn;
  /** Ends the turn that is waiting, if one is. */
  private settle: ((failure?: string) => void) | undefined;

  constructor(options: BrowserOptions, first: Turn) {
    this.options = options;
    this.timeoutMs = options.timeoutMs ?? TIMEOUT_MS;
    this.turn = first;
  }

  async send(turn: Turn): Promise<void> {
    const { input, send, replies, error, busy, done } = this.options;
    this.turn = turn;
    // Starting a browser is not the agent's time.
    this.chat ??= await offTheClock(turn.recorder, () => this.open());
    const { chat } = this;
    const box = chat.locator(input);
    await attempt(`type into ${input}`, box.fill(turn.message));
    const ended = new Promise<string | undefined>((settle) => {
      this.settle = settle;
    });
    const watch: Watch = { report: REPORT, sentBy: send ? 'click' : 'keydown', replies, error, busy, done };
    await attempt('watch the page', chat.evaluate(watchTurn, watch));
    turn.seen.streamed = true;
    await attempt(send ? `click ${send}` : 'press Enter', send ? chat.locator(send).click() : box.press('Enter'));

    const signal = busy ? `${busy} to come and go` : `${done} to appear`;
    const late = `the page did not finish in ${this.timeoutMs} ms (waiting for text in ${replies}, and for ${signal})`;
    const timer = setTimeout(() => this.settle?.(late), this.timeoutMs);
    const failure = await ended;
    clearTimeout(timer);
    this.settle = undefined;
    if (failure) throw new Error(`${failure}; it was showing ${await this.showing(chat)}`);
  }

  private async open(): Promise<Frame> {
    const { url, click = [], frame, ready, correlationHeader } = this.options;
    const address = new Filler(this.turn).url(url);
    const context = await this.newContext();
    // A tight limit on replies must not fail a page that is slow to load on a busy machine.
    context.setDefaultTimeout(Math.max(TIMEOUT_MS, this.timeoutMs));
    await context.exposeFunction(REPORT, (sight: Sight) => this.see(sight));
    const hideOrigin = usesEnvironment(url);
    await interceptRequests(context, { currentTurn: () => this.turn, correlationHeader, hideOrigin });
    const page = await context.newPage();
    page.on('crash', () => this.settle?.('the page crashed')).on('close', () => this.settle?.('the page was closed'));

    const response = await attempt(`open ${url}`, page.goto(address));
    if (response && response.status() >= 400) throw new Error(`${url} answered ${response.status()}`);
    for (const selector of click) await attempt(`click ${selector}`, page.locator(selector).click());
    const holder = frame ? await attempt(`find ${frame}`, page.locator(frame).elementHandle()) : undefined;
    const chat = holder ? await holder.contentFrame() : page.mainFrame();
    if (!chat) throw new Error(`${frame} is not an iframe`);
    if (ready) await attempt(`find ${ready}`, chat.locator(ready).first().waitFor());
    return chat;
  }

  private newContext(): Promise<BrowserContext> {
    const { executable, storageState } = this.options;
    const { browser, release } = borrowBrowser(executable);
    // A service worker's requests would pass by the faults.
    const context = browser.then((started) => started.newContext({ storageState, serviceWorkers: 'block' }));
    this.turn.recorder.onCleanup(async () => {
      // If it never opened, the turn has already said why.
      await context.then((opened) => opened.close()).catch(() => undefined);
      release();
    });
    return context;
  }

  private see({ text, banner, ms, complete }: Sight): void {
    if (!this.settle) return;
    if (text.length + banner.length > MAX_REPLY_BYTES) {
      this.settle(overLimit('the reply', MAX_REPLY_BYTES));
      return;
    }
    this.turn.show(text, ms);
    if (banner) this.turn.seen.banner = banner;
    if (complete) this.settle();
  }

  private async showing(chat: Frame): Promise<string> {
    const { turn } = this;
    if (turn.seen.text) return turn.quote(turn.seen.text);
    const whole = await chat
      .locator('body')
      .innerText({ timeout: 1000 })
      .catch(() => '');
    const ending = turn.recorder.options.secrets.redactText(whole).trim().slice(-250);
    return ending ? `no reply, on a page that ends ${turn.quote(ending)}` : 'nothing';
  }
}

/** Playwright's errors run to many lines, and hold the page's address, which may have come from the environment. */
function attempt<T>(action: string, work: Promise<T>): Promise<T> {
  return work.catch((error: unknown) => {
    const [first = ''] = messageOf(error).split('\n');
    const cause = /net::\w+/.exec(first)?.[0] ?? first.replace(/^\w+\.\w+: (Error: )?/, '').replace(/[.:]$/, '');
    throw new Error(`could not ${action}: ${cause}`);
  });
}
