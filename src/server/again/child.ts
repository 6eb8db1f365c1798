import { once } from 'node:events';
import { spawnGroup } from '../../agents/process-group.ts';
import { badInput } from '../../core/errors.ts';
import { isObject, tryParse } from '../../core/json.ts';
import { plural } from '../../core/text.ts';
import { atMost, pause } from '../../monitor/pause.ts';
import { withPassword } from '../../store/location.ts';

export interface Child {
  /** The file of the `inquest` command. */
  program: string;
  command: string;
  run: string;
  suite: string;
  store: string;
  limitMs: number;
}

const GRACE_MS = 3000;
const MOST_OUTPUT = 32 * 1024 * 1024;

/**
 * Runs a command on a run in a process of its own, as loading a suite patches a process for good. It gives the JSON
 * that was printed, or throws with the reason why there is none.
 */
export async function runChild(
  { program, command, run, suite, store, limitMs }: Child,
  stopping: AbortSignal,
): Promise<unknown> {
  const { INQUEST_WEBHOOK_URL: _url, INQUEST_WEBHOOK_SECRET: _secret, ...env } = process.env;
  // After "--", an id that starts with a dash is still an id.
  const words = [process.execPath, program, command, '--suite', suite, '--json', '--', run];
  const { child, kill } = spawnGroup(words, {
    cwd: process.cwd(),
    env: { ...env, INQUEST_STORE: withPassword(store) },
  });
  child.stdin.end();
  let [stdout, stderr] = ['', ''];
  child.stdout.setEncoding('utf8').on('data', (text: string) => {
    if (stdout.length <= MOST_OUTPUT) stdout += text;
  });
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    stderr = (stderr + text).slice(-4000);
  });
  const closed = new Promise((done) => child.on('close', done));
  const exited = once(child, 'exit');
  const over = new AbortController();
  await Promise.race([exited, pause(limitMs, AbortSignal.any([stopping, over.signal]))]).finally(() => over.abort());

  // Asked first, so that it can remove its copies of code and data.
  const wasEnded = child.kill('SIGTERM');
  await atMost(GRACE_MS, exited);
  kill();
  // A process that left the group may hold the pipes open.
  await atMost(GRACE_MS, closed);
  for (const stream of [child.stdout, child.stderr]) stream.destroy();

  const remedy = 'Run the command in a terminal.';
  if (wasEnded) throw badInput(`It was ended after ${plural(Math.ceil(limitMs / 60_000), 'minute')}. ${remedy}`);
  if (stdout.length > MOST_OUTPUT) throw badInput(`Its result is over the limit of 32 MiB. ${remedy}`);
  const printed = tryParse(stdout);
  if (isObject(printed) && printed.run === run) return printed;
  // What comes before the command's own last words is the agent's logging.
  const [, said] = /.*^error: (.+)/ms.exec(stderr) ?? [];
  throw badInput(
    said?.trim() ?? `It ended (${child.signalCode ?? `exit ${child.exitCode}`}) with no result. ${remedy}`,
  );
}
