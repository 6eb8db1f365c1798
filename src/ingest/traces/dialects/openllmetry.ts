import type { Json, JsonObject } from '../../../core/json.ts';
import { dataAt, listOf, objectOf, parsed, textAt, under } from '../attributes.ts';
import type { Reading, SpanDialect } from '../reading.ts';
import { genAiUsage } from './genai.ts';

/** Traceloop's OpenLLMetry. The messages of its model calls are in the GenAI conventions' forms. */
export const openLlmetry: SpanDialect = {
  name: 'openllmetry',
  mapped: /^(traceloop\.(entity|span|association)\.|llm\.)/,
  read({ attributes }) {
    const kind = textAt(attributes, 'traceloop.span.kind');
    const request = textAt(attributes, 'llm.request.type');
    if (!kind && !request && !attributes['traceloop.workflow.name']) return undefined;
    const properties = under(attributes, 'traceloop.association.properties.');
    const { user_id, ...metadata } = properties;
    return {
      ...(request ? callOf(request, attributes) : entityOf(kind, attributes)),
      conversation: textAt(properties, 'session_id', 'conversation_id', 'thread_id', 'chat_id'),
      user: textAt(properties, 'user_id'),
      metadata,
    };
  },
};

function callOf(request: string, attributes: JsonObject): Reading {
  if (request !== 'chat' && request !== 'completion') return {};
  return {
    kind: 'model',
    offersTools: 'llm.request.functions.0.name' in attributes || undefined,
    model: {
      streamed: attributes['llm.is_streaming'] === true || undefined,
      usage: genAiUsage({ ...under(attributes, 'llm.usage.'), ...under(attributes, 'gen_ai.usage.') }),
    },
  };
}

function entityOf(kind: string | undefined, attributes: JsonObject): Reading {
  const input = argumentsOf(dataAt(attributes, 'traceloop.entity.input'));
  const result = dataAt(attributes, 'traceloop.entity.output');
  // Its LangChain handler puts the callback's own arguments beside the result.
  const { kwargs, output = null, outputs = output } = objectOf(result);
  const work = { input, output: kwargs ? outputs : result };
  if (kind === 'tool') return { ...work, kind, name: textAt(attributes, 'traceloop.entity.name') };
  return { ...work, isAgent: kind === 'agent' || kind === 'workflow' || undefined };
}

/** A decorated function's arguments come as `args` and `kwargs`, and LangChain's as `inputs` or `input_str`. */
function argumentsOf(input: Json | undefined): Json | undefined {
  const { args, kwargs, inputs, input_str } = objectOf(input);
  if (!kwargs) return input;
  if (!args) return inputs ?? parsed(input_str) ?? input;
  const positional = listOf(args);
  if (positional.length === 0) return kwargs;
  if (Object.keys(objectOf(kwargs)).length > 0) return { args, ...objectOf(kwargs) };
  return positional.length === 1 ? positional[0] : positional;
}
