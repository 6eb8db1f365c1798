import { isThenable } from '../capture/boundary.ts';
import { replyText } from '../capture/evidence.ts';
import type { Recorder } from '../capture/recorder.ts';
import { decode } from '../core/codec.ts';
import { MAX_REPLY_BYTES, overLimit } from '../core/limits.ts';
import type { Message } from '../core/run.ts';
import { grouped } from '../core/text.ts';
import type { Agent, AgentInput } from './suite.ts';

const MAX_PIECES = 1_000_000;

export interface Script extends Pick<AgentInput, 'threadId' | 'vars' | 'setup'> {
  /** Holds what the agent gets on its first call, if that is known. Each reply and each later turn is added to it. */
  messages: Message[];
  /** The user's next message, if there is one. */
  next(): string | undefined | Promise<string | undefined>;
}

/** Plays a script against the agent. */
export async function converse(agent: Agent, script: Script, recorder: Recorder): Promise<void> {
  const { messages, threadId, vars, setup } = script;
  for (let isGiven = messages.length > 0; ; isGiven = false) {
    if (!isGiven) {
      const coming = script.next();
      const content = isThenable(coming) ? await coming : coming;
      if (content === undefined || !recorder.open) return;
      messages.push({ role: 'user', content });
    }
    recorder.messageCount = messages.length;
    const history = messages.map(({ role, content, original }) => (original ? decode(original) : { role, content }));
    let reply = await agent(
      withSignal({ messages: history as AgentInput['messages'], threadId, vars, setup }, recorder),
    );
    if (reply === undefined || reply === null) throw new Error(`the agent returned ${reply}; return its reply`);
    if (typeof reply === 'object' && Symbol.asyncIterator in reply)
      reply = await readStream(reply as AsyncIterable<unknown>, recorder);
    if (!recorder.open) return;
    const content = replyText(reply);
    if (content.length > MAX_REPLY_BYTES) throw new Error(overLimit('the reply', MAX_REPLY_BYTES));
    messages.push({ role: 'assistant', content });
  }
}

const RECORDER = Symbol('recorder');
const SIGNAL = {
  enumerable: true,
  configurable: true,
  get(this: { [RECORDER]: Recorder }): AbortSignal {
    return this[RECORDER].signal;
  },
};

/**
 * Few agents ask for the signal, which is slow to make. All inputs share one getter: V8 would put a getter of each
 * input's own in the old generation, and the whole trial with it.
 */
function withSignal(input: Omit<AgentInput, 'signal'>, recorder: Recorder): AgentInput {
  Object.defineProperty(input, RECORDER, { value: recorder });
  return Object.defineProperty(input, 'signal', SIGNAL) as AgentInput;
}

async function readStream(stream: AsyncIterable<unknown>, recorder: Recorder): Promise<string> {
  const decoder = new TextDecoder();
  let text = '';
  let pieces = 0;
  for await (const piece of stream) {
    recorder.throwIfCancelled();
    if (piece instanceof Uint8Array) text += decoder.decode(piece, { stream: true });
    else if (typeof piece === 'string') text += piece;
    else throw new Error("the agent returned a stream of objects; return a stream of the reply's text");
    if (text.length > MAX_REPLY_BYTES) throw new Error(overLimit('the reply', MAX_REPLY_BYTES));
    if (++pieces > MAX_PIECES) throw new Error(`the reply is over the limit of ${grouped(MAX_PIECES)} pieces`);
  }
  return text + decoder.decode();
}

/** A deep copy of arrays and plain objects, so that one trial's changes never reach the next. Clients stay shared. */
export function ownCopy<T>(value: T, depth = 0): T {
  if (typeof value !== 'object' || value === null || depth > 20) return value;
  if (Array.isArray(value)) return value.map((item) => ownCopy(item, depth + 1)) as T;
  if (Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, ownCopy(item, depth + 1)])) as T;
}
