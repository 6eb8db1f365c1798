import { setTimeout as sleep } from 'node:timers/promises';
import { runEffect } from '../capture/boundary.ts';
import { activeFrame } from '../capture/context.ts';
import { costOf } from '../capture/http/prices.ts';
import { messageOf } from '../core/errors.ts';
import type { ModelCall, Step, Usage } from '../core/run.ts';
import { cosines } from './embedder-vectors.ts';
import { OverBudget } from './judge-budget.ts';
import { emptyCall, untilAborted } from './judge-call.ts';
import { retryWait } from './judge-retry.ts';
import type { Judging } from './judging.ts';
import { limitedFetch } from './limited-fetch.ts';

/** What the embedding models of AI SDK 6 and 7 have in common. */
export interface EmbeddingModel {
  provider: string;
  modelId: string;
  maxEmbeddingsPerCall?: number | PromiseLike<number | undefined>;
  doEmbed(options: {
    values: string[];
    abortSignal: AbortSignal;
  }): PromiseLike<{ embeddings: number[][]; usage?: { tokens: number } }>;
}

/** A step's output. A refusal is part of it, so that a replay meets the same one. */
type Result = number[] | { refusal: string };

/** More than a tokenizer adds to one text. */
const MARKER_TOKENS = 8;

/** Compares the first text with the others, as one step. It keeps the cosines, as vectors would swell the ledger. */
export async function remoteCosines(
  name: string,
  embedder: EmbeddingModel | string,
  texts: string[],
  { signal, judging }: { signal: AbortSignal; judging: Judging },
): Promise<number[]> {
  const modelId = name.slice(name.indexOf(':') + 1);
  const call: ModelCall = { ...emptyCall(modelId), format: 'embedding' };
  const priceOf = (usage: Usage | null): number | null => costOf({ ...call, usage }, '', judging.prices);
  // No token is shorter than a byte.
  const mostTokens = Buffer.byteLength(texts.join('')) + MARKER_TOKENS * texts.length;

  // It never throws, so that the budget is charged for a failure too.
  const send = async (step?: Step): Promise<{ call: ModelCall; found: number[] }> => {
    if (step) step.model = call;
    try {
      // Made only here, so that a replay needs no key.
      const model =
        typeof embedder === 'string'
          ? (await import('@ai-sdk/openai')).createOpenAI({ fetch: limitedFetch }).embedding(modelId)
          : embedder;
      const { vectors, tokens } = await untilAborted(embedInBatches(model, texts, signal), signal);
      call.answered = modelId;
      call.usage = usageOf(tokens);
      call.cost = priceOf(call.usage);
      if (vectors.length !== texts.length)
        throw new Error(`it gave ${vectors.length} vectors for ${texts.length} texts`);
      return { call, found: cosines(vectors) };
    } catch (error) {
      const refused = Object(error).statusCode >= 400;
      const code = call.answered ? 'unreadable-response' : refused ? 'rejected' : 'network';
      // A provider's own error holds the whole request and its headers, which are not evidence.
      call.failure = { code, message: messageOf(error) };
      return { call, found: [] };
    }
  };
  const perform = async (step?: Step): Promise<Result> => {
    const sent = await judging.budget.spend(
      () => priceOf(usageOf(mostTokens)),
      signal,
      () => send(step),
    );
    if ('refusal' in sent) return sent;
    if (call.failure) throw new Error(`${name} failed: ${call.failure.message}`);
    return sent.found;
  };
  const frame = activeFrame();
  const result = await (frame ? runEffect(frame, { kind: 'judge', name, input: { texts } }, perform) : perform());
  if ('refusal' in result) throw new OverBudget(result.refusal);
  return result;
}

function usageOf(tokens: number): Usage | null {
  if (!Number.isFinite(tokens)) return null;
  return { freshInput: tokens, cacheRead: null, cacheWrite: null, output: 0, reasoning: null, raw: { tokens } };
}

/** `tokens` is NaN when a batch did not report its usage. */
async function embedInBatches(
  model: EmbeddingModel,
  texts: string[],
  abortSignal: AbortSignal,
): Promise<{ vectors: number[][]; tokens: number }> {
  const size = (await model.maxEmbeddingsPerCall) || texts.length;
  const vectors: number[][] = [];
  let tokens = 0;
  for (let start = 0; start < texts.length; start += size) {
    const { embeddings, usage } = await embedPatiently(model, texts.slice(start, start + size), abortSignal);
    vectors.push(...embeddings);
    tokens += usage?.tokens ?? Number.NaN;
  }
  return { vectors, tokens };
}

/** A request that was refused for its rate is not billed, so sending it again is still one call. */
async function embedPatiently(model: EmbeddingModel, values: string[], abortSignal: AbortSignal) {
  for (let retries = 0; ; retries++) {
    try {
      return await model.doEmbed({ values, abortSignal });
    } catch (error) {
      const waitMs = Object(error).statusCode === 429 ? retryWait(error, retries) : undefined;
      if (waitMs === undefined) throw error;
      await sleep(waitMs, undefined, { signal: abortSignal });
    }
  }
}
