import { once } from 'node:events';
import { closeSync } from 'node:fs';
import { codeOf, type ErrorCode } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import { isServer, storeLocation } from '../store/location.ts';

export const EXIT = { fine: 0, finding: 1, couldNotRun: 2, inconclusive: 3 } as const;
export const EXIT_FOR_VERDICT = { pass: EXIT.fine, fail: EXIT.finding, inconclusive: EXIT.inconclusive } as const;

/** Whoever started it through npx has no `inquest` on their path. */
const PROGRAM =
  process.env.npm_lifecycle_event === 'npx' && /^['"]?inquest\b/.test(process.env.npm_lifecycle_script ?? '')
    ? 'npx inquest'
    : 'inquest';

export interface CommonOptions {
  store?: string;
  json?: boolean;
}

/** With `--json`, standard output holds one document and nothing else: even an agent's own logging is moved aside. */
export class Output {
  readonly json: boolean;
  finished = false;
  /** A reader such as `head` left in the middle of `stream`, which ends the command and is no failure. */
  readerLeft = false;
  readonly storeFlag: string;
  private hasDocument = false;
  private readonly write = process.stdout.write.bind(process.stdout);

  constructor({ json = false, store }: CommonOptions) {
    this.json = json;
    this.storeFlag = store ? ` --store ${shellWord(isServer(store) ? storeLocation(store) : store)}` : '';
    if (json) process.stdout.write = process.stderr.write.bind(process.stderr);
  }

  /** For people. */
  say(...lines: string[]): void {
    process.stdout.write(`${lines.join('\n')}\n`);
  }

  warn(message: string): void {
    process.stderr.write(`warning: ${message}\n`);
  }

  /** The command's result: the document for `--json`, and otherwise the lines. */
  result(document: unknown, lines: () => string[]): void {
    this.hasDocument = true;
    if (this.json) this.write(`${JSON.stringify(document, null, 2)}\n`);
    else this.say(...lines());
  }

  /** Why the command could not go on. With `--json` that is its document, unless it has begun one. */
  fail(code: ErrorCode | 'system' | 'internal', message: string): void {
    process.stderr.write(`error: ${message}\n`);
    if (this.json && !this.hasDocument) this.result({ error: { code, message } }, () => []);
  }

  /** Part of a result that is too long to hold whole. */
  async stream(text: string): Promise<void> {
    this.hasDocument = true;
    try {
      if (!this.write(text)) await once(process.stdout, 'drain');
    } catch (error) {
      this.readerLeft = codeOf(error) === 'EPIPE';
      throw error;
    }
  }

  /** A command to paste, aimed at the same store. */
  command(...words: string[]): string {
    return `${PROGRAM} ${words.map(shellWord).join(' ')}${this.storeFlag}`;
  }

  /** For when the event loop is blocked for good, so that nothing can be awaited. */
  exitNow(code: number): never {
    this.finished = true;
    // Node would add a line about the debugger through which the watchdog got in.
    closeSync(2);
    process.exit(code);
  }

  async finish(): Promise<void> {
    this.finished = true;
    await new Promise((resolve) => this.write('', resolve));
    await new Promise((resolve) => process.stderr.write('', resolve));
  }
}
