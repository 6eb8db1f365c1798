import { isJsonObject, type Json, type JsonObject } from '../../../core/json.ts';
import type { Span } from '../../../core/span.ts';
import { dataAt, indexed, listOf, numberAt, objectOf, parsed, some, textAt, under } from '../attributes.ts';
import { asText, chatMessages, jsonMessages, selectionOf } from '../messages.ts';
import type { ChatMessage, Reading, SpanDialect } from '../reading.ts';
import { importedScore } from '../scores.ts';
import { usageFrom } from '../usage.ts';

const MODEL_OPERATIONS = ['chat', 'generate_content', 'text_completion', 'completion', 'call_llm'];
const AGENT_OPERATIONS = ['invoke_agent', 'invoke_workflow'];

/** OpenTelemetry's own conventions, in each form that they have had, with what Pydantic AI and any-agent add. */
export const genAi: SpanDialect = {
  name: 'otel-genai',
  mapped:
    /^(gen_ai\.(?!agent\.|system$|provider\.)|logfire\.|pydantic_ai\.|(all_messages_)?events$|final_result$|model_request_parameters$|tool_(arguments|response)$)/,
  read(span) {
    const own = under(span.attributes, 'gen_ai.');
    if (Object.keys(own).length === 0 && !span.events) return undefined;
    return { ...workOf(own, span), conversation: textAt(own, 'conversation.id'), scores: scoresOf(span) };
  },
};

function workOf(own: JsonObject, span: Span): Reading {
  const { attributes } = span;
  const operation = textAt(attributes, 'gen_ai.operation.name', 'llm.request.type');
  const target = textAt(own, 'handoff.to_agent');
  if (target) return { kind: 'handoff', name: target };
  const tool = textAt(own, 'tool.name');
  if (operation === 'execute_tool' || (tool && !operation)) {
    const said = (name: string, key: string): Json | undefined =>
      dataAt(span.events?.find((event) => event.name === name)?.attributes ?? {}, key);
    return {
      kind: 'tool',
      name: tool ?? span.name.replace(/^execute_tool /, ''),
      callId: textAt(own, 'tool.call.id'),
      input:
        dataAt(own, 'tool.call.arguments', 'tool.args', 'tool.input') ??
        dataAt(attributes, 'tool_arguments') ??
        said('gen_ai.tool.message', 'content'),
      output:
        dataAt(own, 'tool.call.result', 'tool.output', 'output') ??
        dataAt(attributes, 'tool_response') ??
        said('gen_ai.choice', 'message'),
    };
  }
  if (operation === 'retrieval')
    return { kind: 'retrieval', input: own['retrieval.query.text'], output: dataAt(own, 'retrieval.documents') };

  const isAgent = AGENT_OPERATIONS.includes(operation ?? '');
  if (operation && !isAgent && !MODEL_OPERATIONS.includes(operation)) return {};
  const call = callOf(own, span);
  if (isAgent) {
    const result = attributes.final_result;
    const reply: ChatMessage[] | undefined = result ? [{ role: 'assistant', content: asText(result) }] : call.reply;
    return { ...call, isAgent, reply };
  }
  // Before there was an operation name, a request for a model made a span a call. An embedding has no output.
  const requested = call.model?.requested;
  const isCall = operation || (requested && !/embed/i.test(requested) && (call.model?.usage || call.prompt));
  return isCall ? { ...call, kind: 'model' } : {};
}

function callOf(own: JsonObject, span: Span): Reading {
  const events = eventsOf(span);
  const prompt = jsonMessages(own['input.messages'], 'user') ?? flatMessages(own, 'prompt', 'user') ?? promptIn(events);
  const instructions = chatMessages({ content: dataAt(own, 'system_instructions') ?? null }, 'system');
  const isNew = ({ content }: ChatMessage): boolean => content !== '' && prompt?.[0]?.role !== 'system';
  const firstToken = numberAt(own, 'response.time_to_first_chunk', 'server.time_to_first_token');
  const tokens = under(own, 'usage.');
  const parts = [numberAt(tokens, 'input_cost'), numberAt(tokens, 'output_cost')];
  return {
    prompt: prompt && [...instructions.filter(isNew), ...prompt],
    reply:
      jsonMessages(own['output.messages'], 'assistant') ??
      flatMessages(own, 'completion', 'assistant') ??
      replyIn(events) ??
      anyAgentReply(own.output),
    finish: asText(listOf(dataAt(own, 'response.finish_reasons'))[0]) || undefined,
    responseId: textAt(own, 'response.id'),
    offersTools: listOf(own['tool.definitions']).some((tools) => tools !== '[]') || undefined,
    settings: under(own, 'request.'),
    model: {
      requested: textAt(own, 'request.model'),
      answered: textAt(own, 'response.model'),
      streamed: own['request.stream'] === true || firstToken !== undefined || undefined,
      firstTokenMs: firstToken === undefined ? undefined : firstToken * 1000,
      usage: genAiUsage(tokens),
      cost:
        numberAt(span.attributes, 'gen_ai.usage.cost', 'operation.cost') ??
        (parts[0] === undefined || parts[1] === undefined ? undefined : parts[0] + parts[1]),
    },
  };
}

/** `tokens` are the attributes under `gen_ai.usage.`. */
export function genAiUsage(tokens: JsonObject): ReturnType<typeof usageFrom> {
  const cached = (kind: string): string[] => [`cache_${kind}.input_tokens`, `cache_${kind}_input_tokens`];
  const counts = {
    input: numberAt(tokens, 'input_tokens', 'prompt_tokens'),
    output: numberAt(tokens, 'output_tokens', 'completion_tokens'),
    cacheRead: numberAt(tokens, ...cached('read'), 'details.cache_read_tokens', 'input_tokens.cached'),
    cacheWrite: numberAt(tokens, ...cached('creation'), ...cached('write'), 'details.cache_write_tokens'),
    reasoning: numberAt(tokens, 'reasoning.output_tokens', 'reasoning_tokens', 'details.reasoning_tokens'),
    total: numberAt(tokens, 'total_tokens'),
  };
  return usageFrom(counts, tokens);
}

/** `gen_ai.prompt.0.role` and so on, or the whole of it in `gen_ai.prompt`. */
function flatMessages(own: JsonObject, key: string, role: ChatMessage['role']): ChatMessage[] | undefined {
  const messages = indexed(own, `${key}.`).map((fields) => ({
    ...fields,
    tool_calls: [
      ...indexed(fields, 'tool_calls.'),
      ...(fields['function_call.name'] ? [under(fields, 'function_call.')] : []),
    ],
  }));
  return some(chatMessages(some(messages) ?? own[key], role));
}

/** Each event's fields with its name. Pydantic AI's first version kept them in an attribute. */
function eventsOf({ events = [], attributes }: Span): JsonObject[] {
  const kept = listOf(dataAt(attributes, 'events')).filter(isJsonObject);
  const sent = events.map(({ name, attributes: fields }) => ({
    ...fields,
    ...objectOf(dataAt(fields, 'gen_ai.event.content')),
    'event.name': name,
  }));
  return [...sent, ...kept];
}

function promptIn(events: JsonObject[]): ChatMessage[] | undefined {
  return some(
    events.flatMap((event) => {
      const [, role] = /^gen_ai\.(system|user|assistant|tool)\.message$/.exec(asText(event['event.name'])) ?? [];
      if (role) return chatMessages({ role, ...event }, 'user');
      return jsonMessages(event['gen_ai.input.messages'], 'user') ?? chatMessages(event['gen_ai.prompt'], 'user');
    }),
  );
}

function replyIn(events: JsonObject[]): ChatMessage[] | undefined {
  return some(
    events.flatMap((event) => {
      if (event['event.name'] === 'gen_ai.choice') {
        const message = parsed(event.message);
        const isWhole = isJsonObject(message);
        const body: JsonObject = isWhole
          ? message
          : event.message
            ? { content: event.message }
            : under(event, 'message.');
        return chatMessages({ ...event, message: { ...event, ...body } }, 'assistant');
      }
      return (
        jsonMessages(event['gen_ai.output.messages'], 'assistant') ??
        chatMessages(event['gen_ai.completion'], 'assistant')
      );
    }),
  );
}

/** any-agent gives the reply's text, or a list of the tools that it selects. */
function anyAgentReply(output: Json | undefined): ChatMessage[] | undefined {
  if (output === undefined) return undefined;
  const calls = listOf(parsed(output))
    .map(objectOf)
    .filter((call) => call['tool.name']);
  return [{ role: 'assistant', content: calls.length > 0 ? '' : asText(output), calls: calls.map(selectionOf) }];
}

function scoresOf(span: Span): Reading['scores'] {
  return some(
    [...(span.events ?? []), span].flatMap(({ attributes }) => {
      const name = textAt(attributes, 'gen_ai.evaluation.name');
      if (!name) return [];
      return importedScore({
        name,
        value: numberAt(attributes, 'gen_ai.evaluation.score.value'),
        label: textAt(attributes, 'gen_ai.evaluation.score.label'),
        explanation: textAt(attributes, 'gen_ai.evaluation.explanation'),
        error: textAt(attributes, 'error.type'),
      });
    }),
  );
}
