import type { Traced } from './traces/options.ts';

/** Selectors are CSS. */
export interface BrowserOptions extends Traced {
  /** A template. */
  url: string;
  /** Where the user types. */
  input: string;
  /** The button that sends. Default: the Enter key. */
  send?: string;
  /** Matches each of the agent's messages, and none of the user's. */
  replies: string;
  /** An error banner. It ends the turn, and its text is added to the reply. */
  error?: string;
  /** Shows while the agent answers. Give this or `done`. */
  busy?: string;
  /** Appears, or gains a match, when a reply is complete. */
  done?: string;
  /** Clicked in order once the page has loaded, such as a cookie notice and the chat's launcher. */
  click?: string[];
  /** The iframe that holds the chat. */
  frame?: string;
  /** Awaited before the first message, such as a greeting that comes late. */
  ready?: string;
  /** A file of cookies and local storage that Playwright saved, for a page behind a login. */
  storageState?: string;
  /** The longest wait for one reply. Default 30,000. The page and its elements get at least that default. */
  timeoutMs?: number;
  /** The browser's program. Default: `INQUEST_BROWSER`, or Chromium or Chrome on the PATH. */
  executable?: string;
  /** The header that carries the trial's thread id. Default `x-correlation-id`. */
  correlationHeader?: string;
}
