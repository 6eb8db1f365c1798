import { buildRun, replyText } from '../capture/evidence.ts';
import { Recorder } from '../capture/recorder.ts';
import type { ReportedTable, SourceDeclaration, StepMessage, Verdict } from '../capture/reported/protocol.ts';
import { ReportedSteps } from '../capture/reported/steps.ts';
import { exactTable } from '../capture/reported/table.ts';
import { rowsOf } from '../capture/sources/query.ts';
import { settleReads } from '../capture/sources/settle.ts';
import type { Source } from '../capture/sources/types.ts';
import { decode } from '../core/codec.ts';
import { badInput, InquestError, messageOf } from '../core/errors.ts';
import { sha256 } from '../core/hash.ts';
import { canonical, type Json, type JsonObject } from '../core/json.ts';
import type { Ending, Harness } from '../core/run.ts';
import type { Secrets } from '../core/secrets.ts';
import { codePayload, runPayload } from '../store/payloads.ts';
import type { Store } from '../store/store.ts';
import { keptMessage } from './record.ts';

/** A run of `record()` in another language, sent whole once it is over. */
export interface ReportedRun {
  id: string;
  name: string;
  threadId: string;
  startedAt: string;
  loadedAt: string;
  durationMs: number;
  code: { files: Record<string, string>; commit?: string; dirty?: boolean };
  setup: JsonObject;
  vars: JsonObject;
  subjects: string[];
  messages: ({ role: string } & JsonObject)[];
  reply?: Json;
  failure?: { name: string; message: string; stack: string };
  tools: string[];
  sources: SourceDeclaration[];
  /** `at` is the milliseconds since the run started. */
  steps: (StepMessage & { at: number })[];
  /** What the run's reads gave once it was over, if it also wrote. */
  rereads: { source: string; sql: string; params: Json; table: ReportedTable }[];
}

/** It keeps the reporter's time, not its own. */
class PastRecorder extends Recorder {
  at = 0;

  override elapsed(): number {
    return this.at;
  }
}

export async function sealReported(store: Store, secrets: Secrets, reported: ReportedRun): Promise<void> {
  const { id, name, threadId, setup, vars, durationMs, reply, failure } = reported;
  const messages = reported.messages.map((message) => keptMessage(decode(message) as { role: string }));
  const given = messages.length;
  const recorder = new PastRecorder({ secrets: secrets.fork(), tools: new Set(reported.tools) });
  recorder.messageCount = given;
  recorder.about(reported.subjects);
  const sources = new Map(reported.sources.map((declared) => [declared.name, sourceOf(declared, reported)]));
  await follow(reported, recorder, new ReportedSteps({ recorder, step: null }, sources));

  if (recorder.steps.some(({ end }) => end === null)) {
    const advice = 'Await it, and read streams to their end, inside record().';
    recorder.gap(`Work was still under way when record() ended. ${advice}`, { hidesPath: true });
  }
  recorder.at = durationMs;
  recorder.close();
  if (!failure && reply === undefined) recorder.gap("The agent's reply was not set, so the run has none.");
  if (!failure && reply !== undefined) messages.push({ role: 'assistant', content: replyText(decode(reply)) });
  await settleReads(recorder, sources);

  const { files, ...repository } = reported.code;
  const code = { hash: sha256(canonical(reported.code)), ...repository };
  const ending: Ending = failure
    ? { by: 'error', reason: `${failure.name}: ${messageOf(failure)}`, stack: failure.stack }
    : { by: 'finished' };
  const run = buildRun(recorder, {
    ...{ id, name, threadId, setup, vars, durationMs, messages, given, code, ending },
    ...{ origin: 'record', experiment: null, case: null, category: null, trial: null, settings: {} },
  });
  run.startedAt = new Date(reported.startedAt).toISOString();
  (run.harness as Harness).loadedAt = new Date(reported.loadedAt).toISOString();
  const [, isNew] = await Promise.all([store.append(codePayload({ ...code, files })), store.append(runPayload(run))]);
  if (!isNew) throw new InquestError('duplicate', `The store already has a run "${id}". Give each its own id.`);
}

async function follow({ steps: messages }: ReportedRun, recorder: PastRecorder, steps: ReportedSteps): Promise<void> {
  for (const [index, message] of messages.entries()) {
    recorder.at = message.at;
    let received: Promise<void> | undefined;
    const verdict = await new Promise<Verdict | undefined>((tell) => {
      received = steps.receive(message, tell);
      if (message.type !== 'begin') void received.then(() => tell(undefined));
    });
    await received;
    if (verdict?.do === 'raise') throw badInput(`steps.${index}: ${messageOf(decode(verdict.error))}`);
  }
}

function sourceOf(declared: SourceDeclaration, { rereads }: ReportedRun): Source {
  const read: Source['read'] = async ({ sql, params }) => {
    const asked = canonical([declared.name, sql, params]);
    const found = rereads.find((again) => canonical([again.source, again.sql, again.params]) === asked);
    if (!found) throw new Error('the application could not repeat them');
    return rowsOf(exactTable(found.table, declared.dialect));
  };
  return { ...declared, read, inspect: read, rehearse: () => Promise.reject(new Error('the run is over')) };
}
