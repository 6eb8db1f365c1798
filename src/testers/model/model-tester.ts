import { setTimeout as sleep } from 'node:timers/promises';
import { outside } from '../../capture/context.ts';
import { costOf, type Prices } from '../../capture/http/prices.ts';
import { messageOf } from '../../core/errors.ts';
import type { Message, ModelCall, Step } from '../../core/run.ts';
import { quote } from '../../core/text.ts';
import { callModel, type JudgeRequest } from '../../models/judge-call.ts';
import type { JudgeModel, NamedModel } from '../../models/judge-model.ts';
import { isBadRequest, retryWait, withoutRefused } from '../../models/judge-retry.ts';
import { patternOf } from '../persona.ts';
import { meetsGoal } from '../rules/progress.ts';
import { requestsIn } from '../rules/requests.ts';
import type { Speaker } from '../speaker.ts';
import type { Move, Tester } from '../tester.ts';
import { briefOf } from './brief.ts';
import { draftOf, objectionTo } from './screen.ts';

/** The suite's `tester` field. */
export interface TesterSettings {
  /** An AI SDK model, or `provider:model`, that plays the personas. Without one, rules play them. */
  model?: JudgeModel;
  /** Default: the provider's. */
  temperature?: number;
  /** Default 1,000, which leaves a reasoning model room to think. */
  maxOutputTokens?: number;
  /** How often a message that breaks role is asked for again. Default 2. */
  retries?: number;
}

export interface ModelAccess extends Omit<TesterSettings, 'model'> {
  model: NamedModel;
  prices: Prices | undefined;
  /** For each call. */
  timeoutMs: number;
  signal: AbortSignal;
}

const GREETING = 'Hello, what can we do for you today?';

/** A model plays the persona. Each of its messages is screened before the agent sees it. */
export class ModelTester implements Tester {
  readonly steps: Step[] = [];
  readonly rejected: { text: string; why: string }[] = [];
  private readonly speaker: Speaker;
  private readonly access: ModelAccess;
  private leftOnYes = false;
  /** What the provider turned out to need, so that it refuses only the first message's request. */
  private adapted: Pick<Partial<JudgeRequest>, 'temperature' | 'completionTokens'> = {};

  constructor(speaker: Speaker, access: ModelAccess) {
    this.speaker = speaker;
    this.access = access;
  }

  async next(messages: readonly Message[]): Promise<Move> {
    const { retries = 2 } = this.access;
    let reminder = '';
    for (let attempt = 0; ; attempt++) {
      const call = await outside(() => this.ask(messages, reminder)).catch(messageOf);
      if (typeof call === 'string') return { fault: `its model failed: ${call}` };
      const raw = call.choices[0]?.text ?? '';
      const draft = draftOf(raw);
      const why = call.failure ? 'was cut off at maxOutputTokens' : objectionTo(draft, this.speaker, messages);
      if (why === undefined) {
        const goalReached = draft.signal === 'done';
        const stop = draft.signal && { goalReached, reason: goalReached ? 'the goal was reached' : 'they gave up' };
        this.leftOnYes = draft.text !== '' && requestsIn(messages.at(-1)?.content ?? '').confirmation;
        return { text: draft.text || undefined, stop };
      }
      this.rejected.push({ text: raw, why });
      if (attempt === retries) return { fault: `its message ${why}, after ${attempt + 1} tries: ${quote(raw)}` };
      reminder = `\nYour last attempt ${why}. Write a short message as the customer.`;
    }
  }

  verdict(messages: readonly Message[], believed: boolean | null): boolean | null {
    const { persona, goal, facts } = this.speaker;
    const replies = messages.flatMap(({ role, content }) => (role === 'assistant' ? content : []));
    const { doneWhen } = persona;
    if (doneWhen)
      return replies.some((reply) => reply.search(patternOf(doneWhen)) >= 0) || (believed === null ? null : false);
    // "Yes, go ahead" came with the stop, so the model never saw what became of it.
    return believed && this.leftOnYes ? meetsGoal(replies.at(-1) ?? '', goal, facts.values()) || null : believed;
  }

  /** The model reads the whole conversation each time, so it keeps nothing to forget. */
  reopen(): void {}

  /** Throws where the provider gives no text. */
  private async ask(messages: readonly Message[], reminder: string): Promise<ModelCall> {
    const { model, prices, timeoutMs, signal, temperature = null, maxOutputTokens = 1000 } = this.access;
    // The roles are swapped: what the agent said is what the model is told. Some providers refuse an empty message.
    const history = [{ role: 'assistant', content: GREETING }, ...messages].map(({ role, content }) => ({
      role: role === 'user' ? ('assistant' as const) : ('user' as const),
      text: content.trim() || '(no reply)',
    }));
    const request: JudgeRequest = {
      system: briefOf(this.speaker) + reminder,
      prompt: history.pop()?.text ?? GREETING,
      history,
      ...{ maxOutputTokens, temperature, schema: null, ...this.adapted },
    };
    const loaded = await model.load();
    for (let retries = 0; ; retries++) {
      const limit = new AbortController();
      const timer = setTimeout(() => limit.abort(new Error(`no answer within ${timeoutMs} ms`)), timeoutMs);
      const { call, error } = await callModel(loaded, request, AbortSignal.any([signal, limit.signal]));
      clearTimeout(timer);
      this.note({ ...call, cost: costOf(call, model.address, prices), ...(retries > 0 && { retry: true }) }, messages);
      if (!call.failure || call.failure.code === 'incomplete-response') return call;
      const plainer = isBadRequest(error) && withoutRefused(request, call.failure.message);
      if (plainer) {
        this.adapted = { temperature: plainer.temperature, completionTokens: plainer.completionTokens };
        return this.ask(messages, reminder);
      }
      const waitMs = retryWait(error, retries);
      if (waitMs === undefined) throw new Error(call.failure.message);
      await sleep(waitMs, undefined, { signal });
    }
  }

  private note(model: ModelCall, { length: after }: readonly Message[]): void {
    const { name } = this.access.model;
    this.steps.push({ id: this.steps.length, parent: null, kind: 'model', name, after, start: null, end: null, model });
  }
}
