import { messageOf } from '../../core/errors.ts';
import { isJsonObject, tryParse } from '../../core/json.ts';
import type { ModelCall, ModelFailure } from '../../core/run.ts';
import { clip, quote } from '../../core/text.ts';
import { opensLikeAwsEvents, readAwsEvents } from './aws-events.ts';
import { type Chunk, decode, opensLikeSse, readSse, type Stream, type TextChunk } from './body.ts';
import { type Draft, hasOutput, settleChoices, type WireFormat } from './draft.ts';
import { FORMATS } from './formats.ts';
import { isCutObject, readJsonArray } from './json-array.ts';
import { errorMessage, reportedError } from './provider-error.ts';

export type Reply = Pick<ModelCall, 'answered' | 'streamed' | 'choices' | 'usage' | 'firstTokenMs' | 'failure'> &
  Pick<Draft, 'providerCalls' | 'charges'>;

/** Never throws. The bytes, which may be cut short, decide between stream and whole: servers mislabel content types. */
export function parseReply(format: string, status: number, chunks: readonly Chunk[]): Reply {
  const wire = FORMATS.find(({ name }) => name === format);
  if (!wire) return failed('unreadable-response', `There is no parser for the format ${quote(format)}.`);
  try {
    if (status < 400 && opensLikeAwsEvents(chunks)) return fromStream(wire, readAwsEvents(chunks), 'binary events');
    return read(wire, status, decode(chunks));
  } catch (error) {
    // A body can exceed the longest string that the engine allows, and recording must not break the agent.
    return failed('unreadable-response', `The reply could not be read: ${messageOf(error)}`);
  }
}

function read(wire: WireFormat, status: number, chunks: readonly TextChunk[]): Reply {
  const body = chunks
    .map(({ text }) => text)
    .join('')
    .trim();
  if (status >= 400) return failed('rejected', rejectionMessage(body, chunks) || `HTTP ${status}`);
  if (opensLikeSse(body)) return fromStream(wire, readSse(chunks), body);
  if (wire.streamsArrays && body.startsWith('[')) return fromStream(wire, readJsonArray(chunks), body);
  return fromWhole(wire, body);
}

function rejectionMessage(body: string, chunks: readonly TextChunk[]): string {
  const payloads = opensLikeSse(body) ? readSse(chunks).events.map(({ payload }) => payload) : [tryParse(body)];
  return payloads.map(errorMessage).find(Boolean) ?? clip(body, 300);
}

function fromWhole(wire: WireFormat, body: string): Reply {
  const payload = tryParse(body);
  if (!isJsonObject(payload)) {
    if (body === '') return failed('incomplete-response', 'The reply was empty.');
    if (isCutObject(body)) return failed('incomplete-response', 'The reply ended in the middle of its JSON.');
    return failed('unreadable-response', notTheFormat(wire, body));
  }
  const error = reportedError(payload);
  if (wire.recognises(payload)) {
    return settle(wire.readWhole(payload), error ? { code: 'provider-error', message: error } : undefined);
  }
  return error ? failed('provider-error', error) : failed('unreadable-response', notTheFormat(wire, body));
}

function fromStream(wire: WireFormat, stream: Stream, body: string): Reply {
  const events = stream.events.filter(({ payload }) => wire.recognises(payload));
  const payloads = events.map(({ payload }) => payload);
  const draft = wire.readStream(payloads, stream.done);
  const firstOutput = events.find(({ payload }) => hasOutput(wire.readStream([payload], false)));
  const reply = settle(draft, streamFailure(wire, stream, body));
  return { ...reply, streamed: true, firstTokenMs: firstOutput?.at ?? null };
}

function streamFailure(wire: WireFormat, { events, garbled }: Stream, body: string): ModelFailure | undefined {
  const error = events.map(({ payload }) => reportedError(payload)).find(Boolean);
  if (error) return { code: 'provider-error', message: error };
  if (garbled) return { code: 'unreadable-response', message: `An event is not a JSON object: ${quote(garbled)}` };
  if (events.length === 0 || events.some(({ payload }) => wire.recognises(payload))) return undefined;
  return { code: 'unreadable-response', message: notTheFormat(wire, body) };
}

function settle(draft: Draft, known: ModelFailure | undefined): Reply {
  const choices = settleChoices(draft);
  const failure = known ?? draft.failure ?? incompleteness(draft.finished, choices);
  const { answered, usage, providerCalls, charges } = draft;
  const reply = { answered, streamed: false, choices, usage, firstTokenMs: null, providerCalls, charges };
  return failure ? { ...reply, failure } : reply;
}

function incompleteness(finished: boolean, choices: Reply['choices']): ModelFailure | undefined {
  const code = 'incomplete-response';
  if (!finished) return { code, message: 'The stream ended before its final event.' };
  const calls = choices.flatMap(({ toolCalls }) => toolCalls);
  if (calls.some(({ name }) => name === '')) return { code, message: 'A tool call has no name.' };
  const broken = calls.find(({ rawArguments }) => rawArguments !== undefined);
  return broken && { code, message: `The arguments of the call to ${quote(broken.name)} are not complete JSON.` };
}

function notTheFormat(wire: WireFormat, body: string): string {
  return `The reply is not in the ${wire.name} format: ${quote(body)}`;
}

function failed(code: ModelFailure['code'], message: string): Reply {
  return { answered: null, streamed: false, choices: [], usage: null, firstTokenMs: null, failure: { code, message } };
}
