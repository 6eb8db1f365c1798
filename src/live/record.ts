import { randomUUID } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ambient, outside, within } from '../capture/context.ts';
import { buildRun, failedEnding, replyText, snapshotFields } from '../capture/evidence.ts';
import { captureFetch } from '../capture/http/fetch.ts';
import { Recorder } from '../capture/recorder.ts';
import { settleReads } from '../capture/sources/settle.ts';
import { span } from '../capture/steps.ts';
import { snapshot } from '../core/codec.ts';
import { badInput, InquestError, messageOf } from '../core/errors.ts';
import { newId } from '../core/hash.ts';
import type { Ending, Message } from '../core/run.ts';
import { Secrets } from '../core/secrets.ts';
import { storeLocation } from '../store/location.ts';
import { runPayload } from '../store/payloads.ts';
import { applicationStore, sealApplicationCode } from './application.ts';
import { type Subject, subjectIds } from './subject.ts';

/** A busy store must not hold up the application's reply. Past this, sealing goes on behind it. */
const PATIENCE_MS = 2000;

export interface RecordOptions {
  /** Names the agent or route. */
  name?: string;
  /** The run's id, such as your request id. Default: a random one. */
  id?: string;
  /** The user's message. */
  input?: string;
  /** The conversation so far, in place of `input`. */
  messages?: readonly { role: string; content?: unknown }[];
  threadId?: string;
  /** The id of the person whom it is about, by which `inquest erase` finds the run. */
  subject?: Subject;
  vars?: object;
  setup?: object;
  /** Default: `INQUEST_STORE`. With neither, nothing is recorded. */
  store?: string;
  /** Told when the run could not be sealed. Default: a process warning. */
  onError?(error: Error): void;
}

/**
 * Runs `work` and seals what it did as a run, with its result as the reply. It gives that result, or throws what
 * `work` threw, once the run is durable. Trouble with the evidence is reported and never thrown.
 */
export async function record<T>(options: RecordOptions | string, work: () => T): Promise<Awaited<T>> {
  if (typeof work !== 'function')
    throw badInput('record() takes options and then a function, as in record({ input }, () => agent(input)).');
  const given: RecordOptions = typeof options === 'string' ? { name: options } : { ...options };
  const { name = 'application' } = given;
  const outer = ambient.storage.getStore()?.recorder;
  if (outer?.open) {
    guarded(given, () => outer.about(subjectIds('record', given.subject)));
    return await span(name, work);
  }
  const recording = given.store || process.env.INQUEST_STORE ? guarded(given, () => begin(name, given)) : undefined;
  if (!recording) return await work();

  const finish = (ending: Ending, reply?: unknown): Promise<void> => {
    const sealing = outside(() => recording.seal(ending, reply)).catch((error: unknown) => report(given, error));
    return Promise.race([sealing, sleep(PATIENCE_MS, undefined, { ref: false })]);
  };
  let result: Awaited<T>;
  try {
    result = await within({ recorder: recording.recorder, step: null }, async () => await work());
  } catch (error) {
    await finish(failedEnding(error));
    throw error;
  }
  await finish({ by: 'finished' }, result);
  return result;
}

function begin(
  name: string,
  options: RecordOptions,
): { recorder: Recorder; seal(ending: Ending, reply: unknown): Promise<void> } {
  const { id = newId(), input, threadId = randomUUID() } = options;
  const location = storeLocation(options.store);
  const history = options.messages ?? (input === undefined ? [] : [{ role: 'user', content: input }]);
  const messages = history.map(keptMessage);
  const known = {
    id: String(id),
    name,
    threadId: String(threadId),
    given: messages.length,
    setup: snapshotFields(options.setup),
    vars: snapshotFields(options.vars),
  };
  const recorder = new Recorder({ secrets: Secrets.fromEnvironment() });
  recorder.messageCount = messages.length;
  recorder.about(subjectIds('record', options.subject));
  captureFetch();

  async function seal(ending: Ending, reply: unknown): Promise<void> {
    const durationMs = recorder.elapsed();
    if (
      recorder.steps.some(({ end }) => end === null) ||
      reply instanceof Response ||
      Symbol.asyncIterator in Object(reply)
    ) {
      recorder.gap(
        'Work was still under way when record() returned. Await it, and read streams to their end, inside record().',
        { hidesPath: true },
      );
    }
    recorder.close();
    const isReply = !(reply === undefined || reply instanceof EventEmitter || reply instanceof Response);
    if (ending.by === 'finished' && !isReply)
      recorder.gap("The function did not return the agent's reply, so the run has none.");
    if (ending.by === 'finished' && isReply) messages.push({ role: 'assistant', content: replyText(reply) });
    await recorder.cleanUp();
    await settleReads(recorder);
    const store = await applicationStore(location);
    const code = await sealApplicationCode(store);
    const unplanned = { experiment: null, case: null, category: null, trial: null };
    const run = buildRun(recorder, {
      ...known,
      ...unplanned,
      origin: 'record',
      code,
      messages,
      settings: {},
      ending,
      durationMs,
    });
    if (!(await store.append(runPayload(run))))
      throw new InquestError('duplicate', `The store already has a run "${id}". Give each its own id.`);
  }
  return { recorder, seal };
}

export function keptMessage(message: { role: string; content?: unknown }): Message {
  const isPlain = typeof message.content === 'string' && Object.keys(message).length === 2;
  const kept = { role: message.role as Message['role'], content: replyText(message.content ?? '') };
  return isPlain ? kept : { ...kept, original: snapshot(message) };
}

function guarded<T>(options: RecordOptions, work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    report(options, error);
    return undefined;
  }
}

function report({ onError }: RecordOptions, error: unknown): void {
  const warn = (): void =>
    process.emitWarning(`A run was not sealed. ${messageOf(error)}`, { code: 'INQUEST_NOT_SEALED' });
  const tell = async (): Promise<void> =>
    (onError ?? warn)(error instanceof Error ? error : new Error(messageOf(error)));
  // A handler that fails must neither crash the application nor hide the trouble.
  tell().catch(warn);
}
