import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, forward } from '../../agents/proxy/call.ts';
import type { RecordedResponse } from '../../capture/http/response.ts';
import { Recorder } from '../../capture/recorder.ts';
import { codeOf, messageOf } from '../../core/errors.ts';
import { newId } from '../../core/hash.ts';
import type { JsonObject } from '../../core/json.ts';
import { MIB } from '../../core/limits.ts';
import type { Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import { Refusal } from '../../ingest/http-body.ts';
import { runPayload } from '../../store/payloads.ts';
import type { ServerContext } from '../context.ts';
import { Link } from './link.ts';
import { type Group, groupToRun } from './to-run.ts';

const MAX_CALLS = 1000;
/** Well under what the store takes for one run, as a reply is kept both raw and parsed. */
const MAX_BYTES = 64 * MIB;
const MAX_HELD_RUNS = 10_000;
/** A client may send its next call at a stream's last event, just before the stream itself has ended. */
const STREAM_END_MS = 250;
const RETRY_MS = 5000;

interface OpenGroup extends Group {
  /** The holder of the token. Two holders' calls never share a run. */
  caller: string | undefined;
  /** What its calls added. The history that each request repeats is stored once. */
  bytes: number;
  busy: number;
  quiet?: NodeJS.Timeout;
}

/** Sorts calls into runs, and seals each run once it is quiet. */
export class Groups {
  private readonly context: ServerContext;
  private readonly quietMs: number;
  private readonly settings: JsonObject;
  private readonly open = new Set<OpenGroup>();
  private readonly unsaved = new Map<Run, Promise<void>>();

  constructor(context: ServerContext, quietMs: number, settings: JsonObject) {
    this.context = context;
    this.quietMs = quietMs;
    this.settings = settings;
  }

  async record(call: Call, name: string | undefined, caller: string | undefined): Promise<Response> {
    const link = new Link(call);
    const candidates = (): OpenGroup[] =>
      [...this.open].filter(
        (group) =>
          group.caller === caller && group.name === name && group.links.length < MAX_CALLS && group.bytes < MAX_BYTES,
      );
    const lastOf = ({ links }: Group): Link => links.at(-1) as Link;
    const find = (): OpenGroup | undefined =>
      candidates().find((group) => name !== undefined || link.retries(lastOf(group)) || link.continues(lastOf(group)));
    const ending = candidates().filter((group) => group.busy > 0 && link.mayContinue(lastOf(group)));
    if (ending.length > 0 && !find())
      await Promise.race([Promise.all(ending.map((group) => lastOf(group).over)), sleep(STREAM_END_MS)]);

    const group = find() ?? this.begin(name, caller);
    const { step, response, over } = forward(call, group.recorder, null);
    const before = group.links.at(-1);
    group.bytes += before && link.mayContinue(before) ? Math.max(0, link.bytes - before.bytes) : link.bytes;
    group.links.push(Object.assign(link, { step, over }));
    group.busy++;
    clearTimeout(group.quiet);
    void over.then(() => {
      for (const [length] of (step.output as RecordedResponse | undefined)?.chunks ?? []) group.bytes += length;
      if (--group.busy === 0 && this.open.has(group)) group.quiet = setTimeout(() => this.seal(group), this.quietMs);
    });
    return response;
  }

  /** Seals what is open. It throws if the store takes no more. */
  async close(): Promise<void> {
    for (const group of this.open) this.seal(group);
    await Promise.all(this.unsaved.values());
    for (const run of this.unsaved.keys()) await this.save(run);
  }

  private begin(name: string | undefined, caller: string | undefined): OpenGroup {
    if (this.open.size + this.unsaved.size >= MAX_HELD_RUNS)
      throw new Refusal(503, `${plural(MAX_HELD_RUNS, 'run')} are waiting to be sealed.`, 5);
    const recorder = new Recorder({ secrets: this.context.secrets.fork() });
    const group = { id: newId(), name, caller, recorder, links: [], bytes: 0, busy: 0 };
    this.open.add(group);
    return group;
  }

  private seal(group: OpenGroup): void {
    clearTimeout(group.quiet);
    this.open.delete(group);
    // A list of models that was fetched by itself is no run.
    if (group.name === undefined && !group.recorder.steps.some(({ model, writes }) => model || writes)) return;
    try {
      this.keepSaving(groupToRun(group, this.settings));
    } catch (error) {
      this.context.log(`Run ${group.id} could not be made from its calls: ${messageOf(error)}`);
    }
  }

  private keepSaving(run: Run): void {
    const { log, stopping } = this.context;
    const attempt = this.save(run).catch((error: unknown) => {
      // The store would refuse the same run again.
      if (codeOf(error) === 'bad-input') {
        this.unsaved.delete(run);
        return log(`Run ${run.id} cannot be sealed: ${messageOf(error)}`);
      }
      log(`Run ${run.id} is not sealed yet: ${messageOf(error)}`);
      setTimeout(() => stopping.aborted || this.keepSaving(run), RETRY_MS).unref();
    });
    this.unsaved.set(run, attempt);
  }

  private async save(run: Run): Promise<void> {
    await this.context.store.append(runPayload(run));
    this.unsaved.delete(run);
    this.context.log(`Sealed run ${run.id}, with ${plural(run.steps.filter(({ via }) => via).length, 'call')}.`);
  }
}
