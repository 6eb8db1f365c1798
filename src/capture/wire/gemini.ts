import { isJsonObject, type JsonObject } from '../../core/json.ts';
import type { Usage } from '../../core/run.ts';
import {
  type Charges,
  type ChoiceDraft,
  type Draft,
  emptyChoice,
  entryAt,
  inIndexOrder,
  type WireFormat,
} from './draft.ts';
import { count, object, objects, text } from './fields.ts';
import { addFunctionCall, providerCallsOf, searchesOf } from './gemini-calls.ts';

const PATH = /\/([^/:]+):(?:generateContent|streamGenerateContent)$/;
/** The finish reasons with which Gemini withholds a tool call that the model got wrong. */
const BAD_CALLS = new Map([
  ['MALFORMED_FUNCTION_CALL', 'The model wrote a tool call that does not parse.'],
  ['UNEXPECTED_TOOL_CALL', 'The model wrote a tool call that is not valid.'],
  ['TOO_MANY_TOOL_CALLS', 'The model called too many tools in a row.'],
]);

/** The Gemini API and Vertex AI. A stream is a series of bodies, each in the shape of a whole reply. */
export const gemini: WireFormat = {
  name: 'gemini',
  streamsArrays: true,
  detect(path, body) {
    const model = PATH.exec(path)?.[1];
    return model && (Array.isArray(body.contents) || isJsonObject(body.contents)) ? { model } : null;
  },
  recognises: (payload) => ['candidates', 'promptFeedback', 'usageMetadata'].some((field) => field in payload),
  readWhole: (body) => ({ ...readStream([body]), usage: readUsage(object(body.usageMetadata)), finished: true }),
  readStream,
};

function readStream(events: readonly JsonObject[]): Draft {
  const open = new Map<number, ChoiceDraft>();
  let answered: string | null = null;
  let usage: Usage | null = null;
  let failure: Draft['failure'];
  for (const event of events) {
    answered = text(event.modelVersion) || answered;
    usage = readUsage(object(event.usageMetadata)) ?? usage;
    // A blocked prompt gets no candidates, only a reason.
    const blocked = text(object(event.promptFeedback).blockReason);
    if (blocked && !blocked.endsWith('_UNSPECIFIED')) entryAt(open, 0, emptyChoice).finish = blocked;
    for (const [position, candidate] of objects(event.candidates).entries()) {
      addCandidate(entryAt(open, count(candidate.index) ?? position, emptyChoice), candidate);
      const fault = BAD_CALLS.get(text(candidate.finishReason));
      if (fault) failure = { code: 'incomplete-response', message: text(candidate.finishMessage) || fault };
    }
  }
  const choices = inIndexOrder(open);
  const finished = choices.length > 0 && choices.every(({ finish }) => finish !== null);
  const candidates = events.flatMap((event) => objects(event.candidates));
  const extras = { providerCalls: providerCallsOf(candidates), charges: chargesIn(usage, answered, candidates) };
  // Every event carries a running count.
  return { answered, choices, usage: finished ? usage : null, finished, failure, ...extras };
}

function chargesIn(usage: Usage | null, model: string | null, candidates: readonly JsonObject[]): Charges {
  const { serviceTier, trafficType } = object(usage?.raw);
  const queries = searchesOf(candidates).length;
  // Before Gemini 3, a prompt's searches are billed as one.
  const webSearches = /gemini-[12]\./.test(model ?? '') ? Math.min(1, queries) : queries;
  return { tier: text(serviceTier) || text(trafficType), webSearches };
}

function addCandidate(choice: ChoiceDraft, candidate: JsonObject): void {
  for (const part of objects(object(candidate.content).parts)) {
    if (part.thought === true) choice.reasoning += text(part.text);
    else choice.text += text(part.text);
    if (isJsonObject(part.functionCall)) addFunctionCall(choice.calls, part.functionCall);
  }
  const finish = text(candidate.finishReason);
  if (finish && finish !== 'FINISH_REASON_UNSPECIFIED') choice.finish = finish;
}

/** Cached tokens are inside the prompt count. Thoughts and built-in tools' results are beside. Zeros are left out. */
function readUsage(raw: JsonObject): Usage | null {
  const prompt = count(raw.promptTokenCount);
  if (!prompt) return null;
  const cacheRead = count(raw.cachedContentTokenCount);
  const reasoning = count(raw.thoughtsTokenCount);
  return {
    freshInput: Math.max(0, prompt - (cacheRead ?? 0)) + (count(raw.toolUsePromptTokenCount) ?? 0),
    cacheRead,
    cacheWrite: null,
    output: (count(raw.candidatesTokenCount) ?? 0) + (reasoning ?? 0),
    reasoning,
    raw,
  };
}
