import { setTimeout as sleep } from 'node:timers/promises';
import { runEffect } from '../capture/boundary.ts';
import { activeFrame } from '../capture/context.ts';
import { costOf, type Prices } from '../capture/http/prices.ts';
import { sha256 } from '../core/hash.ts';
import { canonical, isJsonObject, type JsonObject } from '../core/json.ts';
import type { ModelCall, Run, Step } from '../core/run.ts';
import { Secrets } from '../core/secrets.ts';
import { quote } from '../core/text.ts';
import { Budget } from './judge-budget.ts';
import { type JudgmentCache, KeyQueue } from './judge-cache.ts';
import { callModel, emptyCall, type JudgeRequest } from './judge-call.ts';
import { type JudgeModel, type NamedModel, nameModel } from './judge-model.ts';
import { type Form, readReply } from './judge-reply.ts';
import { isBadRequest, retryWait, withoutRefused } from './judge-retry.ts';

export type { JudgmentCache };

/** The suite's `judge` field. */
export interface JudgeSettings {
  /** An AI SDK model, or `provider:model`, for checks that name none. */
  model?: JudgeModel;
  /** Whether an earlier reply to the same question is used again. Default true. */
  cache?: boolean;
  /** US dollars. Once this much is spent on judges and remote embedders, their checks are inconclusive. */
  maxCost?: number;
  /** The same limit in calls, for models with no price. */
  maxCalls?: number;
}

export interface Question<T> extends Form<T> {
  model: JudgeModel | undefined;
  instructions: string;
  /** What is judged. It is sent as one JSON document, so nothing in it can pass for an instruction. */
  material: JsonObject;
  maxOutputTokens: number;
  /** Null leaves it to the provider. */
  temperature: number | null;
  /** Tells apart independent samples of one question. */
  vote: number;
}

export type Answer<T> = { value: T } | { outcome: 'error' | 'inconclusive'; reason: string };

/** A question on its way to the model. */
interface Asking {
  model: NamedModel;
  run: Pick<Run, 'id' | 'trial'>;
  signal: AbortSignal;
  secrets: Secrets;
  isUsable(text: string): boolean;
}

/** A judge step's input. */
type Attempt = JudgeRequest & { vote: number; attempt: number };

/** A judge step's output. It holds all that decides what happens next, so that a replay takes the same way. */
type Result = { text: string } | { refusal: string } | { failure: string; retryInMs?: number; badRequest?: true };

const REMINDERS = [
  '',
  '\n\nReply with that one JSON object, complete and exactly in that form, and with nothing else.',
];
/** Room for a chat template, and for the instructions that a provider adds to a schema. */
const TEMPLATE_TOKENS = 1000;

/** What the judge checks of one command share. */
export class Judging {
  readonly settings: JudgeSettings;
  readonly cache: JudgmentCache | undefined;
  readonly prices: Prices | undefined;
  readonly budget: Budget;
  private readonly queue = new KeyQueue();

  constructor(settings: JudgeSettings = {}, cache?: JudgmentCache, prices?: Prices) {
    this.settings = settings;
    this.cache = settings.cache === false ? undefined : cache;
    this.prices = prices;
    this.budget = new Budget(settings);
  }

  /** Puts a question about `run` to the judge, and once more if the reply is malformed. */
  async ask<T>(question: Question<T>, run: Pick<Run, 'id' | 'trial'>, signal: AbortSignal): Promise<Answer<T>> {
    const { instructions, maxOutputTokens, temperature, vote, schema, read } = question;
    const model = nameModel(question.model ?? this.settings.model);
    const secrets = activeFrame()?.recorder.options.secrets ?? Secrets.fromEnvironment();
    const prompt = JSON.stringify(question.material, null, 1);
    const asking = {
      model,
      run,
      signal,
      secrets,
      isUsable: (text: string) => 'value' in readReply(text, prompt, read),
    };
    const attempts = REMINDERS.map((reminder, attempt) => ({
      ...{ system: instructions + reminder, prompt, maxOutputTokens, temperature, schema },
      ...{ vote, attempt },
    }));
    let reason = '';
    // What the provider accepts, which its refusals whittle down.
    let accepted = attempts[0] as Attempt;
    for (const { system, attempt } of attempts) {
      const put = () => this.withRetries(asking, { ...accepted, system, attempt }, attempts.slice(attempt));
      let result = await put();
      while ('badRequest' in result) {
        const plainer = withoutRefused(accepted, result.failure);
        if (!plainer) break;
        accepted = plainer;
        result = await put();
      }
      if ('refusal' in result) return { outcome: 'inconclusive', reason: result.refusal };
      if ('failure' in result) return { outcome: 'error', reason: `${model.name} failed: ${result.failure}` };
      const reading = readReply(result.text, prompt, read);
      if ('value' in reading) return reading;
      reason = `the judge's reply ${reading.problem}: ${quote(result.text)}`;
    }
    return { outcome: 'error', reason };
  }

  /**
   * Each request is one step. Waiting, the cache and the budget are inside it, so a replay meets none of them. `meant`
   * is this attempt and the later ones as the question has them, before any refusal.
   */
  private async withRetries(asking: Asking, attempt: Attempt, meant: Attempt[]): Promise<Result> {
    const { model, signal } = asking;
    for (let retries = 0, waitMs = 0; ; retries++) {
      const perform = async (step?: Step): Promise<Result> => {
        if (waitMs > 0) await sleep(waitMs, undefined, { signal });
        const note = (call: ModelCall): void => {
          if (step && !signal.aborted) step.model = retries > 0 ? { ...call, retry: true } : call;
        };
        return this.cached(asking, meant, note, () => this.send(asking, attempt, retries, note));
      };
      const frame = activeFrame();
      const start = { kind: 'judge', name: model.name, input: attempt } as const;
      const result = await (frame ? runEffect(frame, start, perform) : perform());
      if (!('failure' in result) || result.retryInMs === undefined) return result;
      waitMs = result.retryInMs;
    }
  }

  private async cached(
    { model, run, signal, isUsable }: Asking,
    meant: Attempt[],
    note: (call: ModelCall) => void,
    send: () => Promise<Result & { answered?: string }>,
  ): Promise<Result> {
    const { cache } = this;
    if (!cache) return send();
    // A reply to a plainer request is kept under the one that was meant, so the next run meets no refusal.
    const keys = meant.map((request) =>
      sha256(canonical({ model: model.name, address: model.address, trial: run.trial, ...request })),
    );
    const [own = ''] = keys;
    return this.queue.run(own, signal, async () => {
      // A question that was answered only at the second attempt is settled too. An earlier attempt is never read.
      for (const key of keys) {
        const hit = await cache.get(key);
        if (!isJsonObject(hit) || typeof hit.text !== 'string' || !isUsable(hit.text)) continue;
        const choices = [{ text: hit.text, reasoning: '', toolCalls: [], finish: null }];
        note({ ...emptyCall(model.modelId), answered: String(hit.answered), choices, cost: 0, cached: true });
        return { text: hit.text };
      }
      const result = await send();
      if ('text' in result && isUsable(result.text)) await cache.set(own, result, run.id);
      return result;
    });
  }

  private async send(
    { model, signal, secrets }: Asking,
    request: JudgeRequest,
    retries: number,
    note: (call: ModelCall) => void,
  ): Promise<Result & { answered?: string }> {
    const loaded = await model.load();
    const sent = await this.budget.spend(
      () => this.worstCost(model, request),
      signal,
      async () => {
        // Noted beforehand, so that a call that the time limit cuts off is counted, at an unknown cost.
        note(emptyCall(model.modelId));
        const { call, error } = await callModel(loaded, request, signal);
        return { call: secrets.redact({ ...call, cost: costOf(call, model.address, this.prices) }), error };
      },
    );
    if ('refusal' in sent) return sent;
    const { call, error } = sent;
    note(call);
    if (!call.failure) return { text: call.choices[0]?.text ?? '', answered: call.answered ?? model.modelId };
    if (isBadRequest(error)) return { failure: call.failure.message, badRequest: true };
    const retryInMs = retryWait(error, retries);
    return { failure: call.failure.message, ...(retryInMs === undefined ? {} : { retryInMs }) };
  }

  /** No token is shorter than a byte. */
  private worstCost(
    { modelId, address }: NamedModel,
    { system, prompt, maxOutputTokens, schema }: JudgeRequest,
  ): number | null {
    const freshInput = Buffer.byteLength(system + prompt + JSON.stringify(schema)) + TEMPLATE_TOKENS;
    const usage = {
      freshInput,
      cacheRead: null,
      cacheWrite: null,
      output: maxOutputTokens,
      reasoning: null,
      raw: null,
    };
    return costOf({ requested: modelId, answered: null, usage }, address, this.prices);
  }
}
