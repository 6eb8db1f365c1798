import { type Json, type JsonObject, tryParse } from '../../core/json.ts';
import { ranOutOfTokens, wasBlocked } from '../../core/model-call.ts';
import type { Choice, ModelFailure, ToolSelection, Usage } from '../../core/run.ts';

export interface WireFormat {
  name: string;
  /** It can stream as one long JSON array, as well as in server-sent events. */
  streamsArrays?: true;
  detect(path: string, body: JsonObject): { model: string | null } | null;
  /** Whether a whole body or a stream's event belongs to this format. */
  recognises(payload: JsonObject): boolean;
  readWhole(body: JsonObject): Draft;
  /** `done` says that the stream ended with `[DONE]`. */
  readStream(events: readonly JsonObject[], done: boolean): Draft;
}

/** What a format found in a reply, before the rules that all formats share are applied. */
export interface Draft {
  answered: string | null;
  choices: ChoiceDraft[];
  /** Only final figures, never a running count. */
  usage: Usage | null;
  /** The format's final event arrived. */
  finished: boolean;
  /** A failure that only this format can express. */
  failure?: ModelFailure;
  providerCalls?: ProviderCall[];
  charges?: Charges;
}

/** A tool that the provider ran by itself, in the middle of its reply. */
export interface ProviderCall {
  name: string;
  input: Json | undefined;
  output?: Json;
  error?: string;
  /** An MCP server's tool may do anything. The provider's own only search, or work in its sandbox. */
  writes: boolean;
}

/** What decides a call's price, beside its tokens. */
export interface Charges {
  /** The provider's word for the tier that served it. */
  tier?: string;
  webSearches?: number;
  fileSearches?: number;
  /** Part of it is billed at a rate that the price list does not hold. */
  unlisted?: boolean;
}

export interface ChoiceDraft {
  text: string;
  reasoning: string;
  calls: CallDraft[];
  finish: string | null;
}

export interface CallDraft {
  id: string;
  name: string;
  argumentText: string;
  /** Arguments that arrived as a value instead of as text. */
  value?: Json;
  /** The arguments are known to be partial, even if their text parses. */
  partial?: boolean;
}

const BROKEN_OFF = new Set(['incomplete', 'failed', 'error', 'cancelled', 'in_progress', 'server_timeout']);

export function emptyChoice(): ChoiceDraft {
  return { text: '', reasoning: '', calls: [], finish: null };
}

export function hasOutput(draft: Draft): boolean {
  return draft.choices.some((choice) => choice.text || choice.reasoning || choice.calls.length > 0);
}

export function entryAt<T>(entries: Map<number, T>, index: number, create: () => T): T {
  const entry = entries.get(index) ?? create();
  entries.set(index, entry);
  return entry;
}

export function inIndexOrder<T>(entries: Map<number, T>): T[] {
  return [...entries].sort(([a], [b]) => a - b).map(([, entry]) => entry);
}

export function settleChoices(draft: Draft): Choice[] {
  return draft.choices.map(({ text, reasoning, calls, finish }, choiceIndex) => {
    const endedNormally =
      draft.finished && !BROKEN_OFF.has(finish ?? '') && !ranOutOfTokens(finish) && !wasBlocked(finish);
    const toolCalls = calls.map((call, callIndex) => ({
      id: call.id || `call_${choiceIndex}_${callIndex}`,
      name: call.name,
      ...settleArguments(call, endedNormally),
    }));
    return { text, reasoning, toolCalls, finish };
  });
}

function settleArguments(call: CallDraft, endedNormally: boolean): Pick<ToolSelection, 'arguments' | 'rawArguments'> {
  const rawArguments = call.argumentText;
  if (call.partial) return { rawArguments };
  if (call.value !== undefined) return { arguments: call.value };
  // No text means no arguments, unless the reply stopped before they could arrive.
  if (endedNormally && rawArguments.trim() === '') return { arguments: {} };
  const parsed = tryParse(rawArguments);
  return parsed === undefined ? { rawArguments } : { arguments: parsed };
}
