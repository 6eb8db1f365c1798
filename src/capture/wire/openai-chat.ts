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
import { CallAssembler } from './openai-chat-calls.ts';
import { openaiUsage, requestedModel } from './openai-shared.ts';
import { reportedError, UNEXPLAINED } from './provider-error.ts';

/** OpenAI's Chat Completions, and the many servers that imitate it. */
export const openaiChat: WireFormat = {
  name: 'openai-chat',
  detect: (path, body) =>
    path.endsWith('/chat/completions') && Array.isArray(body.messages) ? { model: requestedModel(path, body) } : null,
  recognises: (payload) => Array.isArray(payload.choices) || 'prompt_tokens' in object(payload.usage),
  readWhole,
  readStream,
};

function readWhole(body: JsonObject): Draft {
  const choices = objects(body.choices).map((entry) => {
    const { choice, assembler } = beginChoice();
    const message = object(entry.message);
    addContent(choice, message);
    for (const call of callsIn(message)) assembler.addWhole(call);
    choice.finish = text(entry.finish_reason) || null;
    return choice;
  });
  const draft = { answered: text(body.model) || null, choices, usage: usageIn(body), finished: true };
  return { ...draft, failure: choiceFailure([body]), charges: chargesIn([body]) };
}

function readStream(events: readonly JsonObject[], done: boolean): Draft {
  const open = new Map<number, ReturnType<typeof beginChoice>>();
  let answered: string | null = null;
  let usage: Usage | null = null;
  for (const event of events) {
    answered = text(event.model) || answered;
    usage = usageIn(event) ?? usage;
    for (const [position, entry] of objects(event.choices).entries()) {
      const { choice, assembler } = entryAt(open, count(entry.index) ?? position, beginChoice);
      const delta = object(entry.delta ?? entry.message);
      addContent(choice, delta);
      for (const fragment of callsIn(delta)) assembler.addFragment(fragment);
      choice.finish = text(entry.finish_reason) || choice.finish;
    }
  }
  const choices = inIndexOrder(open).map(({ choice }) => choice);
  const finished = choices.length > 0 && (done || choices.every(({ finish }) => finish !== null));
  // Some servers send a running count with every event.
  const draft = { answered, choices, usage: finished ? usage : null, finished };
  return { ...draft, failure: choiceFailure(events), charges: chargesIn(events) };
}

function chargesIn(payloads: readonly JsonObject[]): Charges {
  return { tier: text(payloads.findLast(({ service_tier }) => service_tier)?.service_tier) };
}

function beginChoice(): { choice: ChoiceDraft; assembler: CallAssembler } {
  const assembler = new CallAssembler();
  return { choice: { ...emptyChoice(), calls: assembler.calls }, assembler };
}

function addContent(choice: ChoiceDraft, message: JsonObject): void {
  // Servers that send both fields send the same words in each.
  choice.reasoning += text(message.reasoning_content) || text(message.reasoning);
  choice.text += text(message.content) + text(message.refusal) + text(object(message.audio).transcript);
  for (const part of objects(message.content)) {
    if (part.type !== 'thinking') choice.text += text(part.text) + text(part.refusal);
    choice.reasoning += text(part.thinking);
    for (const thought of objects(part.thinking)) choice.reasoning += text(thought.text);
  }
}

function callsIn(message: JsonObject): JsonObject[] {
  const calls = objects(message.tool_calls);
  const legacy = message.function_call;
  const hasLegacy = calls.length === 0 && isJsonObject(legacy) && (legacy.name || legacy.arguments);
  return hasLegacy ? [{ index: 0, function: legacy }] : calls;
}

/** Groq and Moonshot have places of their own for it. */
function usageIn(payload: JsonObject): Usage | null {
  return openaiUsage(payload.usage ?? object(payload.x_groq).usage ?? objects(payload.choices)[0]?.usage);
}

/** OpenRouter reports a failure of the provider behind it inside the choice. */
function choiceFailure(payloads: readonly JsonObject[]): Draft['failure'] {
  const entry = payloads
    .flatMap((payload) => objects(payload.choices))
    .find((choice) => choice.finish_reason === 'error' || reportedError(choice));
  return entry && { code: 'provider-error', message: reportedError(entry) ?? UNEXPLAINED };
}
