import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { badInput, codeOf, messageOf } from '../core/errors.ts';
import { isJsonObject, type JsonObject, mapValues } from '../core/json.ts';
import { MAX_REPLY_BYTES, overLimit } from '../core/limits.ts';
import { fields, must, name, recordOf } from '../core/rules.ts';
import type { Agent } from './agent.ts';
import { flag } from './endpoint.ts';
import { parseReport } from './json-path.ts';
import { OutputTail } from './output-tail.ts';
import { type ProcessGroup, spawnGroup } from './process-group.ts';
import { upstreamBase } from './proxy/upstream.ts';
import { type Connection, remoteAgent } from './remote.ts';
import { asText, Filler, TRIAL_VALUES, textTemplate, urlTemplate } from './template.ts';
import { type Traced, traceOptions, traces } from './traces/options.ts';
import { offTheClock, type Turn } from './turn.ts';

export interface CommandOptions extends Traced {
  /** A program and its arguments, or one line for the shell. */
  run: string | string[];
  /** Default: the suite's folder. */
  cwd?: string;
  /** Added to the environment. The values are templates. */
  env?: Record<string, string>;
  /** The process keeps its own history, and is sent only the new message. */
  stateful?: boolean;
  /** The process writes a `tool` line for every tool call, so one that is not reported did not happen. */
  reportsTools?: boolean;
  /** Environment variables that hold a model's base URL, each with the real one. Calls through them are recorded. */
  proxy?: Record<string, string>;
}

/** How long a process has to leave by itself once its input is closed, and its output to drain once it has left. */
const GRACE_MS = 1000;

const isCommand = (parts: unknown[]): boolean => parts.every((part) => typeof part === 'string') && Boolean(parts[0]);
const RULES = fields(
  {
    run: must((value) => isCommand([value].flat()), "a command, such as ['python', 'agent.py']"),
    cwd: name,
    env: recordOf(textTemplate(TRIAL_VALUES)),
    stateful: flag,
    reportsTools: flag,
    proxy: recordOf(urlTemplate(TRIAL_VALUES)),
    traces,
  },
  'run',
);

/** An agent in a process that speaks JSON lines. Each trial has a process of its own. */
export function command(options: CommandOptions): Agent<object> {
  RULES(options, 'command');
  const cwd = resolve(options.cwd ?? '.');
  const { stateful, proxy = {}, env = {} } = options;
  const proxied = Object.keys(proxy).sort();
  for (const [variable, url] of Object.entries(proxy)) {
    if (!url.includes('{{')) upstreamBase(url, `command.proxy.${variable}`);
    if (!/^[A-Za-z_]\w*$/.test(variable))
      throw badInput(`command.proxy.${variable} must name an environment variable, such as OPENAI_BASE_URL.`);
    if (Object.hasOwn(env, variable)) throw badInput(`command.env.${variable} is set by command.proxy. Remove it.`);
  }
  const tracing = traceOptions(options);
  return remoteAgent(
    'command',
    // The command is no part of what is asked: where an interpreter lives differs between machines.
    { stateful, proxy: proxied.length > 0 ? proxied : undefined },
    async (first, trace) => {
      let session: Session | undefined;
      const startProxy = async (): Promise<Record<string, string>> =>
        (await import('./proxy/trial-proxy.ts')).openProxy(proxy, () => session?.turn ?? first);
      const addresses = proxied.length > 0 && (await offTheClock(first.recorder, startProxy));
      const ours = { ...(await trace?.environment()), ...addresses };
      first.recorder.throwIfCancelled();
      session = new Session({ ...options, cwd, env: { ...ours, ...env } }, first);
      return session;
    },
    tracing && { ...tracing, port: tracing.port ?? 0 },
  );
}

class Session implements Connection {
  readonly reportsTools: boolean;
  turn: Turn;
  private readonly stateful: boolean | undefined;
  private readonly group: ProcessGroup;
  /** Says how the process ended, once all that it wrote has been read. */
  private readonly ended: Promise<string>;
  /** Ends the turn that is waiting, if one is. */
  private settle: ((failure?: string) => void) | undefined;
  /** The end of its standard error, and of the output that was not for us. */
  private readonly log = new OutputTail();
  /** The bytes of standard output since the last turn was sent. */
  private received = 0;
  /** The lines of one read share its time, so that a burst is not taken for a stream. */
  private readAt = 0;

  constructor({ run, cwd, env = {}, stateful, reportsTools = false }: CommandOptions & { cwd: string }, first: Turn) {
    this.reportsTools = reportsTools;
    this.stateful = stateful;
    this.turn = first;
    const filler = new Filler(first);
    const own = mapValues(env, (value) => filler.text(value));
    // Python holds back what it prints to a pipe, and the turn would never end.
    this.group = spawnGroup(run, { cwd, env: { PYTHONUNBUFFERED: '1', ...process.env, ...own } });
    const { child, kill } = this.group;
    this.ended = new Promise((end) => {
      child.on('error', (error) => {
        const cause = existsSync(cwd) ? codeOf(error) || messageOf(error) : `there is no folder ${cwd}`;
        end(`${[run].flat()[0]} could not be started (${cause})`);
      });
      child.on('exit', (code, signal) => {
        const report = () =>
          end(`the process ${signal ? `was killed by ${signal}` : `exited with ${code}`} before it replied`);
        child.on('close', report);
        // A child that left the group may hold the pipes open.
        setTimeout(report, GRACE_MS).unref();
      });
    });
    // Writing to a process that has gone fails, and `ended` says why.
    child.stdin.on('error', () => undefined);
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.log.add(text));
    child.stdout.on('data', ({ length }: Buffer) => {
      this.readAt = this.turn.elapsed();
      this.received += length;
      if (this.received > MAX_REPLY_BYTES) this.stopFlood();
    });
    createInterface({ input: child.stdout, crlfDelay: Number.POSITIVE_INFINITY }).on('line', (line) => this.read(line));

    const { recorder } = first;
    recorder.signal.addEventListener('abort', kill);
    recorder.onClose(() => this.keepLog());
    recorder.onCleanup(() => this.close());
  }

  async send(turn: Turn): Promise<void> {
    const { threadId, vars, setup, messages } = turn.input;
    const history = this.stateful ? {} : { messages };
    const traceparent = turn.traceparent();
    const line = asText({ type: 'turn', message: turn.message, ...history, threadId, vars, setup, traceparent });
    this.turn = turn;
    this.received = 0;
    const answered = new Promise<string | undefined>((settle) => {
      this.settle = settle;
    });
    this.group.child.stdin.write(`${line}\n`);
    const failure = await Promise.race([answered, this.ended]);
    const log = this.keepLog();
    if (failure === undefined) return;
    throw new Error(log ? `${failure}. Its last output:\n${log}` : failure);
  }

  private read(line: string): void {
    const report = /^\s*\{/.test(line) ? parseReport(line) : undefined;
    if (!isJsonObject(report) || !this.follow(report)) this.log.add(`${line}\n`);
  }

  private stopFlood(): void {
    const failure = overLimit("the process's output for one turn", MAX_REPLY_BYTES);
    this.turn.recorder.gap(`The rest was not read, as ${failure}.`, { hidesPath: true });
    this.settle?.(failure);
    this.group.child.stdout.destroy();
    this.group.kill();
  }

  /** False for a line that means nothing here, such as a JSON log's, or a type from a later version. */
  private follow(report: JsonObject): boolean {
    const { turn, settle } = this;
    const { type, text } = report;
    const end = (failure?: string): void => {
      this.settle = undefined;
      settle?.(failure);
    };
    if (type === 'tool') turn.reportTool(report);
    else if (!settle) return false;
    else if (type === 'text' && typeof text === 'string') turn.append(text, this.readAt);
    else if (type === 'error') end(`the agent reported an error: ${turn.quote(asText(report.message))}`);
    else if (type === 'reply' && (text === undefined || text === null) && turn.seen.streamed) end();
    else if (type === 'reply' && text !== undefined && text !== null) {
      turn.show(asText(text), this.readAt);
      end();
    } else if (type === 'reply' || type === 'text') end(`a ${type} line has no text: ${turn.quote(asText(report))}`);
    else return false;
    return true;
  }

  /** Puts the log's tail in the turn. */
  private keepLog(): string {
    const { recorder, seen } = this.turn;
    const tail = this.log.shown(recorder.options.secrets);
    if (tail) seen.log = tail;
    return tail;
  }

  private async close(): Promise<void> {
    const { child, kill } = this.group;
    child.stdin.end();
    const timer = setTimeout(kill, GRACE_MS);
    await this.ended;
    clearTimeout(timer);
    child.stdout.destroy();
    child.stderr.destroy();
  }
}
