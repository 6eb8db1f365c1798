import { mkdtempSync, rmSync } from 'node:fs';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { ambient, outside } from '../../capture/context.ts';
import {
  PROTOCOL_VERSION,
  type SourceDeclaration,
  type StepMessage,
  type Tell,
} from '../../capture/reported/protocol.ts';
import { snapshot } from '../../core/codec.ts';
import { badInput, codeOf, InquestError } from '../../core/errors.ts';
import { isObject, tryParse } from '../../core/json.ts';
import { MIB, overLimit } from '../../core/limits.ts';
import { Secrets } from '../../core/secrets.ts';
import { OutputTail } from '../output-tail.ts';
import { type ProcessGroup, spawnGroup } from '../process-group.ts';

export interface Launch {
  interpreter: string;
  file: string;
  entry: string;
  cwd: string;
}

type Receiver = (message: StepMessage, tell: Tell) => Promise<void>;
type Incoming = { ask?: number } & (
  | { type: 'done'; request: number; failure?: { name: string; message: string; stack: string } }
  | { type: 'tool'; name: string }
  | { type: 'secret'; name: string; value: string }
  | { type: 'source'; source: SourceDeclaration }
  | { type: 'stray'; what: string; writes: boolean; loading: boolean; tool?: string; source?: string }
  | (StepMessage & { run: number })
);

const ADVICE = 'Give a thread its work with contextvars.copy_context().run';
const START_MS = 120_000;
const DRAIN_MS = 1000;
/** One line holds all the rows of a query. */
const MAX_LINE_BYTES = 128 * MIB;

/** One `python -m inquest`, and the JSON lines to and from it. */
export class PythonProcess {
  /** Settles when the agent's file has been imported. */
  readonly ready: Promise<void>;
  isReady = false;
  /** False once it has ended or hung: new runs then get another. */
  isFit = true;

  private readonly group: ProcessGroup;
  private readonly declare: (source: SourceDeclaration) => void;
  private readonly runs = new Map<number, Receiver>();
  private readonly waiting = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  private count = 0;
  private queue = Promise.resolve();
  private ending: Error | undefined;
  private readonly log = new OutputTail();
  /** How much has come of a line that has not ended. */
  private lineBytes = 0;

  constructor({ interpreter, file, entry, cwd }: Launch, declare: (source: SourceDeclaration) => void) {
    this.declare = declare;
    const scratch = mkdtempSync(join(process.env.INQUEST_SCRATCH ?? tmpdir(), 'inquest-'));
    // With a fixed hash seed, a set of strings has the same order in a replay.
    const env = { PYTHONUNBUFFERED: '1', PYTHONHASHSEED: '0', ...process.env };
    this.group = spawnGroup([interpreter, '-m', 'inquest'], { cwd, env });
    const { child, kill } = this.group;
    const clear = (): void => {
      process.off('exit', clear);
      kill();
      outside(() => rmSync(scratch, { recursive: true, force: true, maxRetries: 3 }));
    };
    process.on('exit', clear);
    child.on('error', (error) => {
      this.end(`${interpreter} could not be started (${codeOf(error)}). Name the interpreter with the python option`);
      clear();
    });
    child.on('exit', (code, signal) => {
      this.isFit = false;
      const how = `the Python process ${signal ? `was killed by ${signal}` : `exited with ${code}`}`;
      // A child that left the group may hold the pipes open.
      const timer = setTimeout(() => this.end(how), DRAIN_MS);
      child.on('close', () => {
        clearTimeout(timer);
        void this.queue.then(() => this.end(how));
      });
      clear();
    });
    child.stdin.on('error', () => undefined); // The process has gone, and `end` says why.
    child.stderr.setEncoding('utf8').on('data', (text: string) => this.log.add(text));
    child.stdout.on('data', (bytes: Buffer) => this.measure(bytes));
    createInterface({ input: child.stdout }).on('line', (line) => this.read(line));
    for (const pipe of [child.stdin, child.stdout, child.stderr]) (pipe as Socket | undefined)?.unref();

    const limit = setTimeout(() => this.end(`importing it took more than ${START_MS / 1000} seconds`), START_MS);
    const { purpose, databases = [] } = ambient;
    this.ready = this.call({ type: 'load', protocol: PROTOCOL_VERSION, file, entry, purpose, databases, scratch })
      .then(() => {
        this.isReady = true;
      })
      .catch((error: Error) => {
        this.end('it failed to load');
        const why = /No module named inquest/.test(error.message)
          ? `${interpreter} does not have the recorder. Run "${interpreter} -m pip install PATH/TO/agent-inquest/python"`
          : error === this.ending || error.name === 'InquestError'
            ? error.message
            : error.stack;
        throw badInput(Secrets.fromEnvironment().redactText(`${basename(file)} failed to load: ${why?.trim()}`));
      })
      .finally(() => clearTimeout(limit));
    this.ready.catch(() => undefined); // Whoever needs the process is told.
  }

  /** Gives the new run's number. */
  join(receiver: Receiver): number {
    this.runs.set(++this.count, receiver);
    return this.count;
  }

  /** A process that hung is ended as soon as no run needs it. */
  leave(run: number, hung: boolean): void {
    this.runs.delete(run);
    if (hung) this.isFit = false;
    if (!this.isFit && this.runs.size === 0) this.end('the Python process hung, and was ended');
  }

  async request<T>(message: object): Promise<T> {
    await this.ready;
    return this.call(message) as Promise<T>;
  }

  send(message: object): void {
    outside(() => this.group.child.stdin.write(`${JSON.stringify(message)}\n`));
  }

  /** Only a request that is under way keeps this process from exiting. */
  private call(message: object): Promise<unknown> {
    if (this.ending) return Promise.reject(this.ending);
    const request = ++this.count;
    this.group.child.ref();
    return new Promise((resolve, reject) => {
      this.waiting.set(request, { resolve, reject });
      this.send({ ...message, request });
    }).finally(() => {
      this.waiting.delete(request);
      if (this.waiting.size === 0) this.group.child.unref();
    });
  }

  private read(line: string): void {
    const message = tryParse(line);
    if (isObject(message)) this.queue = this.queue.then(() => this.follow(message as Incoming));
    else this.log.add(`${line}\n`);
  }

  private async follow(message: Incoming): Promise<void> {
    const { ask } = message;
    const tell: Tell = (verdict) => ask !== undefined && this.send({ type: 'verdict', ask, ...verdict });
    try {
      if (message.type === 'done') {
        const { request, failure } = message;
        if (failure) this.waiting.get(request)?.reject(Object.assign(new Error(), failure));
        else this.waiting.get(request)?.resolve(message);
      } else if (message.type === 'tool') ambient.tools.add(message.name);
      else if (message.type === 'secret') Secrets.report(message.name, message.value);
      else if (message.type === 'source') this.declare(message.source);
      else if (message.type === 'stray') {
        const { what, writes, tool, source, loading } = message;
        // What a replacement process does as it loads is no part of the trials under way.
        if (!loading || ambient.loading)
          ambient.onStray?.({ what, writes, tool, advice: ADVICE, source: ambient.sources.get(source ?? '') });
      } else {
        const receiver = this.runs.get(message.run);
        if (!receiver) throw new InquestError('run-ended', 'The trial is over.');
        return await receiver(message, tell);
      }
      tell({ do: 'run' });
    } catch (error) {
      tell({ do: 'raise', error: snapshot(error) });
    }
  }

  private measure(bytes: Buffer): void {
    const lastBreak = bytes.lastIndexOf('\n');
    this.lineBytes = lastBreak < 0 ? this.lineBytes + bytes.length : bytes.length - lastBreak - 1;
    if (this.lineBytes <= MAX_LINE_BYTES) return;
    this.group.child.stdout.destroy();
    this.end(overLimit('a reply or step that Python reported', MAX_LINE_BYTES));
  }

  private end(how: string): void {
    const tail = this.log.shown(Secrets.fromEnvironment());
    this.isFit = false;
    this.ending ??= new Error(tail ? `${how}. Its last output:\n${tail}` : how);
    this.group.kill();
    for (const { reject } of this.waiting.values()) reject(this.ending);
  }
}
