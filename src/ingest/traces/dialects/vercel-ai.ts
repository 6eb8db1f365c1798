import { isJsonObject, type JsonObject } from '../../../core/json.ts';
import { dataAt, listOf, numberAt, objectOf, some, textAt, under } from '../attributes.ts';
import { chatMessages, jsonMessages, selectionOf } from '../messages.ts';
import type { ChatMessage, Reading, SpanDialect } from '../reading.ts';
import { usageFrom } from '../usage.ts';

/** The telemetry of Vercel's AI SDK. */
export const vercelAi: SpanDialect = {
  name: 'vercel-ai',
  mapped: /^(ai\.(?!telemetry\.functionId)|operation\.name$|resource\.name$)/,
  read({ attributes, name }) {
    const operation = textAt(attributes, 'ai.operationId') ?? name;
    if (!operation.startsWith('ai.')) return undefined;
    const own = under(attributes, 'ai.');
    const given = under(own, 'telemetry.metadata.');
    const { userId, user_id, ...metadata } = given;
    return {
      ...workOf(operation, own),
      conversation: textAt(given, 'sessionId', 'conversationId', 'threadId', 'session_id'),
      user: textAt(given, 'userId', 'user_id'),
      metadata,
    };
  },
};

function workOf(operation: string, own: JsonObject): Reading {
  if (operation === 'ai.toolCall') {
    return {
      kind: 'tool',
      name: textAt(own, 'toolCall.name'),
      callId: textAt(own, 'toolCall.id'),
      input: dataAt(own, 'toolCall.args', 'toolCall.input'),
      output: dataAt(own, 'toolCall.result', 'toolCall.output'),
    };
  }
  if (!/^ai\.(generate|stream)(Text|Object)/.test(operation)) return { kind: 'span' };
  const model = {
    requested: textAt(own, 'model.id'),
    answered: textAt(own, 'response.model'),
    streamed: operation.startsWith('ai.stream'),
    firstTokenMs: numberAt(own, 'response.msToFirstChunk', 'stream.msToFirstChunk'),
    usage: usageOf(own),
  };
  const call = { model, reply: replyOf(own), finish: textAt(own, 'response.finishReason', 'finishReason') };
  if (/\.do(Generate|Stream)$/.test(operation)) {
    const { temperature, topP, maxOutputTokens, maxTokens = maxOutputTokens, seed } = under(own, 'settings.');
    const settings = { temperature, top_p: topP, max_tokens: maxTokens, seed };
    return { ...call, kind: 'model', prompt: jsonMessages(own['prompt.messages'], 'user'), settings };
  }
  const { system, prompt, messages } = objectOf(dataAt(own, 'prompt'));
  const asked = typeof prompt === 'string' ? [prompt] : (messages ?? prompt);
  return {
    ...call,
    kind: 'span',
    isAgent: true,
    prompt: some([...chatMessages(system, 'system'), ...chatMessages(asked, 'user')]),
  };
}

function replyOf(own: JsonObject): ChatMessage[] | undefined {
  const text = textAt(own, 'response.text', 'response.object', 'result.text', 'result.object');
  const calls = some(
    listOf(dataAt(own, 'response.toolCalls', 'result.toolCalls'))
      .filter(isJsonObject)
      .map(selectionOf),
  );
  if (text === undefined && !calls) return undefined;
  return [{ role: 'assistant', content: text ?? '', calls, reasoning: textAt(own, 'response.reasoning') }];
}

function usageOf(own: JsonObject): ReturnType<typeof usageFrom> {
  const tokens = under(own, 'usage.');
  const { anthropic, bedrock, openai } = objectOf(dataAt(own, 'response.providerMetadata'));
  const provided = { ...objectOf(openai), ...objectOf(anthropic), ...objectOf(objectOf(bedrock).usage) };
  const counts = {
    input: numberAt(tokens, 'inputTokens', 'promptTokens'),
    output: numberAt(tokens, 'outputTokens', 'completionTokens'),
    cacheRead:
      numberAt(tokens, 'inputTokenDetails.cacheReadTokens', 'cachedInputTokens') ??
      numberAt(provided, 'cacheReadInputTokens', 'cachedPromptTokens'),
    cacheWrite:
      numberAt(tokens, 'inputTokenDetails.cacheWriteTokens') ??
      numberAt(provided, 'cacheCreationInputTokens', 'cacheWriteInputTokens'),
    reasoning: numberAt(tokens, 'outputTokenDetails.reasoningTokens', 'reasoningTokens'),
    total: numberAt(tokens, 'totalTokens'),
  };
  // Before version 6, the SDK passed on Anthropic's and Bedrock's input count, which leaves out cached tokens.
  const version = Number(/\bai\/(\d+)/.exec(textAt(own, 'request.headers.user-agent') ?? '')?.[1] ?? 0);
  const isOld = version < 6 && !('inputTokenDetails.noCacheTokens' in tokens);
  return usageFrom(counts, tokens, isOld && /anthropic|bedrock/.test(textAt(own, 'model.provider') ?? ''));
}
