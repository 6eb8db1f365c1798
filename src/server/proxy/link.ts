import type { Call } from '../../agents/proxy/call.ts';
import type { RecordedResponse } from '../../capture/http/response.ts';
import { object, text } from '../../capture/wire/fields.ts';
import { idOfReply, responseIdIn } from '../../capture/wire/side-calls.ts';
import { sha256 } from '../../core/hash.ts';
import type { Step } from '../../core/run.ts';
import { historyOf, type Said } from './history.ts';

/** A call's place in a conversation: what it says, and which earlier call it goes on from. */
export class Link {
  readonly history: Said[];
  /** The messages after the model's last one. */
  readonly news: Said[];
  /** The Responses API's own name for the conversation, where the request has one. */
  readonly conversation: string;
  /** The size of the request's body. */
  readonly bytes: number;
  /** Set once the call is under way. */
  step: Step | undefined;
  over: Promise<void> | undefined;

  private readonly lastReply: Said | undefined;
  private readonly previousResponse: string;
  private readonly request: string;
  /** Hashes of the user's messages: all of them, and those before the model's last reply. */
  private readonly asked: string;
  private readonly askedBefore: string;

  constructor({ body, model, path, init }: Call) {
    this.bytes = init.body?.length ?? 0;
    const fields = object(model ? body : undefined);
    this.history = historyOf(fields);
    const last = this.history.findLastIndex(({ role }) => role === 'assistant');
    this.lastReply = this.history[last];
    this.news = this.history.slice(last + 1).filter(({ role }) => role !== 'system');
    this.conversation = text(fields.conversation) || text(object(fields.conversation).id);
    this.previousResponse =
      responseIdIn(path) ?? text(fields.previous_response_id ?? object(fields.thread).previous_message_id);
    this.request = sha256(JSON.stringify([path, body]));
    // Agents rewrite their system prompt and drop old tool results, so neither counts.
    const hashOf = (messages: Said[]): string =>
      sha256(JSON.stringify(messages.flatMap(({ role, content }) => (role === 'user' ? content : []))));
    this.asked = hashOf(this.history);
    this.askedBefore = hashOf(this.history.slice(0, last + 1));
  }

  /** The same request again, after one that failed. */
  retries({ request, step }: Link): boolean {
    return request === this.request && (step?.error !== undefined || step?.model?.failure !== undefined);
  }

  /** Going by the questions alone, as the earlier call's reply may not have been read to its end yet. */
  mayContinue(earlier: Link): boolean {
    return this.lastReply !== undefined && earlier.asked === this.askedBefore;
  }

  continues(earlier: Link): boolean {
    const { lastReply, previousResponse, conversation } = this;
    if (conversation) return conversation === earlier.conversation;
    if (previousResponse)
      return idOfReply((earlier.step?.output as RecordedResponse | undefined)?.body) === previousResponse;
    if (!lastReply || !this.mayContinue(earlier)) return false;
    return (earlier.step?.model?.choices ?? []).some(({ text: reply, toolCalls }) =>
      lastReply.calls.length > 0
        ? toolCalls.some(({ id }) => lastReply.calls.includes(id))
        : withoutSpaces(reply) === withoutSpaces(lastReply.content),
    );
  }
}

function withoutSpaces(words: string): string {
  return words.replace(/\s+/g, '');
}
