import { snapshot } from '../core/codec.ts';
import { messageOf } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { modelCallWith } from '../core/model-call.ts';
import type { ModelCall, Usage } from '../core/run.ts';

/** What versions 2 to 4 of the AI SDK's model contract, which AI SDK 6 and 7 accept, have in common. */
export interface LanguageModel {
  provider: string;
  modelId: string;
  doGenerate(options: {
    prompt: (
      | { role: 'system'; content: string }
      | { role: 'user' | 'assistant'; content: { type: 'text'; text: string }[] }
    )[];
    maxOutputTokens?: number;
    providerOptions?: Record<string, JsonObject>;
    temperature?: number;
    responseFormat?: { type: 'json'; schema: JsonObject };
    abortSignal: AbortSignal;
  }): PromiseLike<Generated>;
}

interface Generated {
  content: { type: string; text?: string }[];
  finishReason: string | { unified: string; raw?: string };
  usage?: {
    inputTokens?: number | { total?: number; cacheRead?: number; cacheWrite?: number };
    outputTokens?: number | { total?: number; reasoning?: number };
    cachedInputTokens?: number;
    reasoningTokens?: number;
    raw?: unknown;
  };
  response?: { modelId?: string };
}

export type JudgeRequest = {
  system: string;
  /** The messages before `prompt`. */
  history?: { role: 'user' | 'assistant'; text: string }[];
  prompt: string;
  maxOutputTokens: number;
  /** The limit is sent as `max_completion_tokens`, as the model refused `max_tokens`. */
  completionTokens?: true;
  temperature: number | null;
  /** Null asks for the form in the prompt alone. */
  schema: JsonObject | null;
};

export interface Exchange {
  call: ModelCall;
  /** What the model threw. */
  error?: unknown;
}

/** A call of which nothing is known yet. */
export function emptyCall(requested: string): ModelCall {
  return modelCallWith({ format: 'ai-sdk', requested });
}

/** One request, with no retry. It never throws: what went wrong is the call's `failure`. */
export async function callModel(model: LanguageModel, request: JudgeRequest, signal: AbortSignal): Promise<Exchange> {
  const { system, history = [], prompt, maxOutputTokens, temperature, schema } = request;
  const call = emptyCall(model.modelId);
  try {
    const generating = model.doGenerate({
      prompt: [
        { role: 'system', content: system },
        ...history.map(({ role, text }) => ({ role, content: [{ type: 'text' as const, text }] })),
        { role: 'user', content: [{ type: 'text', text: prompt }] },
      ],
      ...(request.completionTokens ? completionLimit(model, maxOutputTokens) : { maxOutputTokens }),
      ...(temperature === null ? {} : { temperature }),
      ...(schema === null ? {} : { responseFormat: { type: 'json', schema } }),
      abortSignal: signal,
    });
    return { call: { ...call, ...readResult(await untilAborted(generating, signal), model, request) } };
  } catch (error) {
    const status = Number(Object(error).statusCode);
    const code = status >= 400 ? 'rejected' : status >= 200 ? 'unreadable-response' : 'network';
    const message = `${status >= 400 ? `status ${status}: ` : ''}${messageOf(error)}`;
    return { call: { ...call, failure: { code, message } }, error };
  }
}

/** OpenAI's provider has an option for it, and the compatible one passes on any field under its own name. */
function completionLimit({ provider }: LanguageModel, tokens: number): { providerOptions: Record<string, JsonObject> } {
  const [name = ''] = provider.split('.');
  return { providerOptions: { [name]: { max_completion_tokens: tokens }, openai: { maxCompletionTokens: tokens } } };
}

/** Stops waiting even for work that ignores the signal. */
export function untilAborted<T>(work: PromiseLike<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal.reason);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    Promise.resolve(work)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener('abort', abort));
  });
}

function readResult(result: Generated, model: LanguageModel, request: JudgeRequest): Partial<ModelCall> {
  const { content, finishReason, response } = result;
  const { unified, raw = unified } = typeof finishReason === 'string' ? { unified: finishReason } : finishReason;
  const joined = (kind: string): string => content.map(({ type, text }) => (type === kind && text) || '').join('');
  const call = {
    answered: response?.modelId ?? model.modelId,
    choices: [{ text: joined('text'), reasoning: joined('reasoning'), toolCalls: [], finish: raw }],
    usage: usageOf(result, model),
  };
  if (unified === 'length') {
    const message = `judge output truncated at the limit of ${request.maxOutputTokens} tokens; raise maxOutputTokens`;
    return { ...call, failure: { code: 'incomplete-response', message } };
  }
  if (['content-filter', 'error', 'interrupted'].includes(unified))
    return { ...call, failure: { code: 'provider-error', message: `it stopped early (${raw})` } };
  return call;
}

function usageOf({ usage = {} }: Generated, { provider }: LanguageModel): Usage | null {
  const { inputTokens, outputTokens, cachedInputTokens, reasoningTokens } = usage;
  // Version 2 gives flat counts, in which Anthropic alone leaves cached tokens out of the input.
  const apart = String(provider).startsWith('anthropic') ? (cachedInputTokens ?? 0) : 0;
  const input =
    typeof inputTokens === 'number' ? { total: inputTokens + apart, cacheRead: cachedInputTokens } : inputTokens;
  const output = typeof outputTokens === 'number' ? { total: outputTokens, reasoning: reasoningTokens } : outputTokens;
  if (!isCount(input?.total) || !isCount(output?.total)) return null;
  const { cacheRead = null, cacheWrite = null } = input;
  return {
    freshInput: Math.max(0, input.total - (cacheRead ?? 0) - (cacheWrite ?? 0)),
    cacheRead,
    cacheWrite,
    output: output.total,
    reasoning: output.reasoning ?? null,
    raw: snapshot(JSON.parse(JSON.stringify(usage.raw ?? usage))),
  };
}

function isCount(value: unknown): value is number {
  return Number.isFinite(value) && (value as number) >= 0;
}
