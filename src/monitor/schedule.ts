import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { normalize, resolve } from 'node:path';
import { Cron } from 'croner';
import { badInput, messageOf } from '../core/errors.ts';
import { clip, quote } from '../core/text.ts';
import { withPassword } from '../store/location.ts';
import type { Surroundings } from './monitor.ts';
import { atMost, pause } from './pause.ts';

export interface Schedule {
  /** The suite's path as it was given, which names its alerts. */
  name: string;
  file: string;
  /** The clock, in milliseconds. An interval has one that cannot be set back. */
  now(): number;
  /** When to run next by that clock, after a run that started at `last`. Undefined for never. */
  next(last: number | undefined): number | undefined;
}

interface Result {
  verdict: 'pass' | 'fail' | 'inconclusive' | 'error';
  message: string;
}

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const LONGEST_RUN_MS = 3_600_000;
const GRACE_MS = 5000;
const MOST_OUTPUT = 64 * 1024 * 1024;
const USAGE = "as in 'canary.yaml=15m' or 'canary.yaml=0 * * * *'";

/** From `SUITE=CRON` or `SUITE=INTERVAL`. */
export function parseSchedule(flag: string): Schedule {
  const [, path, when] = /^(.+)=\s*([^=]*[^=\s])\s*$/.exec(flag) ?? [];
  if (!path || !when) throw badInput(`--schedule needs a suite and when to run it, ${USAGE}.`);
  if (!statSync(path, { throwIfNoEntry: false })?.isFile())
    throw badInput(`--schedule: there is no suite at ${path}. Check the path.`);
  const suite = { name: normalize(path), file: resolve(path) };
  const [, amount, unit = ''] = /^(\d+)([smhd])$/.exec(when) ?? [];
  const interval = Number(amount) * (UNIT_MS[unit] ?? 0);
  if (interval > 0)
    return { ...suite, now: () => performance.now(), next: (last) => (last === undefined ? 0 : last + interval) };
  try {
    const cron = new Cron(when);
    if (cron.nextRun()) return { ...suite, now: () => Date.now(), next: () => cron.nextRun()?.getTime() };
  } catch {
    // The library's message speaks of its own classes.
  }
  throw badInput(
    `--schedule: ${quote(when)} is neither an interval nor a cron pattern that ever comes. Write it ${USAGE}.`,
  );
}

/** Runs a suite until the server stops, one run at a time. `inquest` is what Node needs to start the command. */
export async function keepSchedule(
  schedule: Schedule,
  inquest: readonly string[],
  around: Surroundings,
): Promise<void> {
  const { store, book, metrics, log, stopping } = around;
  const { name: monitor, now } = schedule;
  for (let due = schedule.next(undefined); due !== undefined; ) {
    // In short waits, as a timer neither holds a month nor notices that the clock was set.
    while (now() < due && !stopping.aborted) await pause(Math.min(due - now(), 60_000), stopping);
    if (stopping.aborted) return;
    const started = now();
    const { verdict, message } = await runOnce(schedule, inquest, around);
    if (stopping.aborted) return;
    metrics.scheduledRuns.inc({ monitor, verdict });
    log(`Scheduled ${monitor}: ${message}`);
    const news = { monitor, kind: 'scheduled-suite', subject: null, message, runs: [] };
    try {
      await book.refresh();
      await book.raise({
        ...news,
        state: verdict === 'pass' ? 'resolved' : 'firing',
        position: await store.feed.head(),
      });
    } catch (error) {
      log(`Scheduled ${monitor}: no alert could be sealed. ${messageOf(error)}`);
    }
    due = schedule.next(started);
  }
}

async function runOnce({ name, file }: Schedule, inquest: readonly string[], around: Surroundings): Promise<Result> {
  const { INQUEST_WEBHOOK_URL: _url, INQUEST_WEBHOOK_SECRET: _secret, ...env } = process.env;
  const [stdout, stderr] = [{ text: '' }, { text: '' }];
  let isLate = false;
  try {
    const child = spawn(process.execPath, [...inquest, 'run', file, '--json'], {
      env: { ...env, INQUEST_STORE: withPassword(around.store.location) },
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    for (const [stream, kept, most] of [
      [child.stdout, stdout, MOST_OUTPUT],
      [child.stderr, stderr, 4000],
    ] as const) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        kept.text = (kept.text + text).slice(-most);
      });
    }
    const closed = new Promise((done) => child.on('close', done));
    const exited = once(child, 'exit');
    const over = new AbortController();
    const stop = (): void => over.abort();
    around.stopping.addEventListener('abort', stop);
    await Promise.race([exited, pause(LONGEST_RUN_MS, over.signal)]).finally(() => {
      around.stopping.removeEventListener('abort', stop);
      stop();
    });
    isLate = child.kill('SIGTERM');
    await atMost(GRACE_MS, exited);
    child.kill('SIGKILL');
    // A process that the suite left behind may hold the pipes open.
    await atMost(GRACE_MS, closed);
    for (const stream of [child.stdout, child.stderr]) stream.destroy();
  } catch (error) {
    stderr.text = messageOf(error);
  }
  if (isLate) return { verdict: 'error', message: 'The suite was ended after an hour.' };
  const result = resultIn(stdout.text);
  if (result) return result;
  // It may quote a conversation, so it stays out of the alert.
  around.log(`Scheduled ${name}: ${clip(stderr.text.trim().split('\n').slice(-3).join(' '), 500)}`);
  return { verdict: 'error', message: "The suite could not run. The server's log says why." };
}

function resultIn(output: string): Result | undefined {
  try {
    const { verdict, experiment, counts } = JSON.parse(output) as Pick<Result, 'verdict'> & {
      experiment: string;
      counts: object;
    };
    const tally = Object.entries(counts).flatMap(([outcome, count]) => (count > 0 ? [`${count} ${outcome}`] : []));
    return { verdict, message: `The verdict of experiment ${experiment} is ${verdict} (${tally.join(', ')}).` };
  } catch {
    return undefined;
  }
}
