import { isJsonObject, type Json, type JsonObject, mapValues } from '../../../core/json.ts';
import type { Span } from '../../../core/span.ts';
import { timeOf } from '../../fields.ts';
import { offersTools, promptIn, replyIn } from '../../langfuse/messages.ts';
import { costIn, usageIn } from '../../langfuse/usage.ts';
import { dataAt, listOf, objectOf, parsed, textAt, under } from '../attributes.ts';
import type { Reading, SpanDialect } from '../reading.ts';

const KINDS = new Map<string, Reading['kind']>([
  ['generation', 'model'],
  ['embedding', 'model'],
  ['tool', 'tool'],
  ['retriever', 'retrieval'],
  ['event', 'event'],
]);

/** What Langfuse's SDKs send, and what its exports are turned back into. */
export const langfuse: SpanDialect = {
  name: 'langfuse',
  mapped: /^langfuse\.|^(user|session)\.id$/,

  read(span) {
    if (!Object.keys(span.attributes).some((key) => key.startsWith('langfuse.'))) return undefined;
    const own = under(span.attributes, 'langfuse.observation.');
    return { ...aboutTrace(span, own), ...aboutStep(span, own) };
  },
};

function aboutStep(span: Span, own: JsonObject): Reading {
  const type = textAt(own, 'type')?.toLowerCase() ?? (textAt(own, 'model.name') ? 'generation' : '');
  const kind = KINDS.get(type);
  const [input, output] = [dataAt(own, 'input'), dataAt(own, 'output')];
  const error = textAt(own, 'level') === 'ERROR' ? (textAt(own, 'status_message') ?? '') : undefined;
  // LangChain's handler gives a tool's whole message. Before Langfuse had a type for tools, nothing else marks one.
  const message = objectOf(output);
  const callId = textAt(message, 'tool_call_id');
  if (callId && (kind === 'tool' || (!kind && message.name === span.name))) {
    const given = metadataIn(own, 'metadata').inputs;
    return {
      ...{ kind: 'tool', callId, input: typeof input === 'string' ? (given ?? input) : input },
      output: parsed(message.content),
      error: error ?? (message.status === 'error' ? (textAt(message, 'content') ?? '') : undefined),
    };
  }
  // LangSmith wraps a tool's arguments.
  const wrapped = span.attributes['langsmith.span.kind'] === 'tool' ? objectOf(input).input : undefined;
  const step = { kind, input: isJsonObject(wrapped) ? wrapped : argumentsOf(input, kind), output, error };
  if (kind !== 'model') return step;

  const isEmbedding = type === 'embedding';
  const firstToken = timeOf(dataAt(own, 'completion_start_time'));
  const waited = firstToken === null || span.start === null ? -1 : firstToken - Math.floor(Number(span.start) / 1e6);
  return {
    ...step,
    ...(!isEmbedding && { prompt: promptIn(step.input), reply: replyIn(output) }),
    offersTools: offersTools(input) || undefined,
    // OpenLIT writes these for a setting that was not given.
    settings: mapValues(objectOf(dataAt(own, 'model.parameters')), (value) =>
      value === '' || value === -1 ? undefined : value,
    ),
    model: {
      requested: textAt(own, 'model.name'),
      usage: usageIn(dataAt(own, 'usage_details'), isEmbedding),
      cost: costIn(dataAt(own, 'cost_details')),
      ...(waited >= 0 && { streamed: true, firstTokenMs: waited }),
    },
  };
}

function aboutTrace({ attributes, resource, parentId }: Span, own: JsonObject): Reading {
  const all = { ...resource, ...attributes };
  const tags = listOf(dataAt(all, 'langfuse.trace.tags'));
  const isRoot = ['is_app_root', 'as_root'].some((flag) => String(all[`langfuse.internal.${flag}`]) === 'true');
  const metadata = {
    ...((isRoot || parentId === null) && metadataIn(own, 'metadata')),
    ...metadataIn(all, 'langfuse.trace.metadata'),
    ...(tags.length > 0 && { tags }),
  };
  return {
    isEntry: isRoot || undefined,
    conversation: textAt(all, 'langfuse.session.id', 'session.id'),
    user: textAt(all, 'langfuse.user.id', 'user.id'),
    runName: textAt(all, 'langfuse.trace.name'),
    version: textAt(all, 'langfuse.release', 'langfuse.version'),
    environment: textAt(all, 'langfuse.environment'),
    metadata: Object.keys(metadata).length > 0 ? metadata : undefined,
    traceInput: argumentsOf(dataAt(all, 'langfuse.trace.input')),
    traceOutput: dataAt(all, 'langfuse.trace.output'),
  };
}

/** It comes whole, or as one attribute a key. */
function metadataIn(fields: JsonObject, key: string): JsonObject {
  return { ...objectOf(dataAt(fields, key)), ...mapValues(under(fields, `${key}.`), (value) => parsed(value) ?? null) };
}

/** Python's `@observe` records a call as `{ args, kwargs }`. */
function argumentsOf(input: Json | undefined, kind?: Reading['kind']): Json | undefined {
  const { args, kwargs = {}, ...rest } = objectOf(input);
  if (!Array.isArray(args) || Object.keys(rest).length > 0) return input;
  if (args.length === 0) return kwargs;
  return args.length === 1 && kind !== 'tool' && Object.keys(objectOf(kwargs)).length === 0 ? args[0] : input;
}
