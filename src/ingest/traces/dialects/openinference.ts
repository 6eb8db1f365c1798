import { isJsonObject, type Json, type JsonObject } from '../../../core/json.ts';
import type { Span } from '../../../core/span.ts';
import { dataAt, indexed, listOf, numberAt, objectOf, parsed, some, textAt, under } from '../attributes.ts';
import { chatMessages } from '../messages.ts';
import type { ChatMessage, Reading, SpanDialect } from '../reading.ts';
import { importedScore } from '../scores.ts';
import { usageFrom } from '../usage.ts';

const HIDDEN = '__REDACTED__';

/** Arize's OpenInference. */
export const openInference: SpanDialect = {
  name: 'openinference',
  mapped: /^((openinference|input|output|llm|tool|retrieval|reranker|embedding|eval)\.|metadata$|crew_(agents|tasks)$)/,
  read(span) {
    const { attributes } = span;
    const kind = textAt(attributes, 'openinference.span.kind')?.toUpperCase();
    if (!kind) return undefined;
    const metadata = objectOf(dataAt(attributes, 'metadata'));
    return {
      ...workOf(kind, span),
      conversation: textAt(attributes, 'session.id') ?? textAt(metadata, 'thread_id', 'session_id', 'conversation_id'),
      user: textAt(attributes, 'user.id') ?? textAt(metadata, 'user_id', 'userId'),
      metadata,
      scores: scoresOf(attributes),
    };
  },
};

function workOf(kind: string, span: Span): Reading {
  const { attributes, name } = span;
  if (kind === 'LLM') return callOf(span);
  const [input, output] = ['input.value', 'output.value'].map((key) =>
    attributes[key] === HIDDEN ? undefined : dataAt(attributes, key),
  );
  if (kind === 'TOOL') {
    // The OpenAI Agents SDK's handoffs are sent as tools with this name.
    const [, target] = /^handoff to (.+)/.exec(name) ?? [];
    if (target) return { kind: 'handoff', name: target };
    const callId = textAt(attributes, 'tool.id', 'tool_call.id');
    return {
      kind: 'tool',
      name: textAt(attributes, 'tool.name'),
      callId,
      input: crewArguments(input),
      ...resultOf(output),
    };
  }
  if (kind === 'RETRIEVER') {
    const isEmpty = ['[]', '{"documents":[]}'].includes(JSON.stringify(output));
    return { kind: 'retrieval', input, output: isEmpty ? [] : documentsOf(attributes, 'retrieval.documents.') };
  }
  if (kind === 'EMBEDDING') return { input };
  if (kind === 'RERANKER') return { input, output: documentsOf(attributes, 'reranker.output_documents.') };
  // CrewAI states the task only in its result.
  const task = textAt(objectOf(listOf(objectOf(output).tasks_output)[0]), 'description');
  return {
    input,
    output,
    isAgent: kind === 'AGENT' || undefined,
    prompt: task ? [{ role: 'user', content: task }] : undefined,
    model: { usage: usageOf(attributes) },
  };
}

function callOf({ attributes, events, start }: Span): Reading {
  const settings = objectOf(dataAt(attributes, 'llm.invocation_parameters'));
  const response = objectOf(dataAt(attributes, 'output.value'));
  const requested = textAt(settings, 'model', 'model_name');
  const named = textAt(attributes, 'llm.model_name');
  const firstToken = events?.find(({ name }) => name === 'First Token Stream Event')?.time;
  const plain = (key: string): Json | undefined => (attributes[key] === HIDDEN ? undefined : attributes[key]);
  return {
    kind: 'model',
    prompt:
      messagesOf(attributes, 'llm.input_messages.', 'user') ??
      some(chatMessages(plain('llm.prompts') ?? plain('input.value'), 'user')),
    reply:
      messagesOf(attributes, 'llm.output_messages.', 'assistant') ??
      some(chatMessages(plain('output.value'), 'assistant')),
    finish: textAt(attributes, 'llm.finish_reason'),
    responseId: textAt(response, 'id'),
    offersTools: 'llm.tools.0.tool.json_schema' in attributes || listOf(settings.tools).length > 0 || undefined,
    settings,
    model: {
      requested: requested ?? named,
      // Some instrumentations only repeat the name that was asked for, which says nothing of the version that answered.
      answered:
        textAt(response, 'model') ??
        textAt(objectOf(response.llm_output), 'model_name') ??
        (requested && named !== requested ? named : undefined),
      streamed: settings.stream === true || Boolean(firstToken) || undefined,
      firstTokenMs: firstToken && start ? Number(BigInt(firstToken) - BigInt(start)) / 1e6 : undefined,
      usage: usageOf(attributes),
      cost: numberAt(attributes, 'llm.cost.total'),
    },
  };
}

function usageOf(attributes: JsonObject): ReturnType<typeof usageFrom> {
  const tokens = under(attributes, 'llm.token_count.');
  const counts = {
    input: numberAt(tokens, 'prompt'),
    output: numberAt(tokens, 'completion'),
    cacheRead: numberAt(tokens, 'prompt_details.cache_read'),
    cacheWrite: numberAt(tokens, 'prompt_details.cache_write'),
    reasoning: numberAt(tokens, 'completion_details.reasoning'),
    total: numberAt(tokens, 'total'),
  };
  return usageFrom(counts, tokens);
}

function messagesOf(attributes: JsonObject, prefix: string, role: ChatMessage['role']): ChatMessage[] | undefined {
  const messages = indexed(attributes, prefix).map((item): JsonObject => {
    const { content: text, ...fields } = under(item, 'message.');
    const parts = indexed(fields, 'contents.').map((part) => under(part, 'message_content.'));
    const content = some(parts.filter((part) => part.text !== HIDDEN)) ?? (text === HIDDEN ? undefined : text);
    const calls = indexed(fields, 'tool_calls.').map((call) => ({
      id: call['tool_call.id'] ?? null,
      ...under(call, 'tool_call.function.'),
    }));
    const tool_calls = fields.function_call_name
      ? [{ name: fields.function_call_name, arguments: fields.function_call_arguments_json ?? null }]
      : calls;
    return { ...fields, ...(content !== undefined && { content }), tool_calls };
  });
  return some(chatMessages(messages, role));
}

function documentsOf(attributes: JsonObject, prefix: string): Json[] | undefined {
  const documents = indexed(attributes, prefix).map((item) => under(item, 'document.'));
  return documents.some(({ content }) => content === HIDDEN) ? undefined : some(documents);
}

/** LangChain's result is the whole message that goes back to the model. */
function resultOf(output: Json | undefined): Reading {
  const { type, data, kwargs } = objectOf(output);
  const message = [data, kwargs, output].find(isJsonObject);
  if (!type || !message?.tool_call_id) return { output };
  const error = message.status === 'error' ? (textAt(message, 'content') ?? '') : undefined;
  return { output: parsed(message.content), error };
}

/** CrewAI gives the model's whole thought, which ends with the arguments. */
function crewArguments(input: Json | undefined): Json | undefined {
  const thought = textAt(objectOf(input), 'tool_string') ?? '';
  const at = thought.indexOf('Action Input:');
  return at < 0 ? input : parsed(thought.slice(at + 'Action Input:'.length).trim());
}

function scoresOf(attributes: JsonObject): Reading['scores'] {
  const fields = under(attributes, 'eval.');
  const names = new Set(Object.keys(fields).flatMap((key) => /^(.+)\.(?:score|label)$/.exec(key)?.[1] ?? []));
  return some(
    [...names].map((name) =>
      importedScore({
        name,
        value: numberAt(fields, `${name}.score`),
        label: textAt(fields, `${name}.label`),
        explanation: textAt(fields, `${name}.explanation`),
      }),
    ),
  );
}
