import type { ModelCall, Run, Step } from '../../core/run.ts';
import { present } from '../../ingest/dialect.ts';
import { asText } from '../../ingest/traces/messages.ts';
import type { ChatMessage } from '../../ingest/traces/reading.ts';
import { askedIn, type Extras, promptOf, replyOf } from './spans.ts';

const TYPES: Partial<Record<Step['kind'], string>> = { tool: 'tool', retrieval: 'retriever', event: 'event' };

export const LANGFUSE_ATTRIBUTES: Extras = {
  root: (run) =>
    present({
      ...aboutTrace(run),
      'langfuse.observation.type': 'agent',
      'langfuse.observation.input': chat(askedIn(run)),
      'langfuse.observation.output': run.output || null,
    }),
  step: (run, step, call, start) =>
    present({
      ...aboutTrace(run),
      'langfuse.observation.type': call ? 'generation' : (TYPES[step.kind] ?? 'span'),
      'langfuse.observation.input': call ? chat(promptOf(step)) : asText(step.input) || null,
      'langfuse.observation.output': call ? chat(replyOf(call)) : asText(step.output) || null,
      ...(call && aboutCall(call, start)),
    }),
};

/** On every span, as Langfuse 4 filters observations and not traces. */
function aboutTrace(run: Run): object {
  return {
    'langfuse.trace.name': run.name,
    'langfuse.trace.tags': ['inquest'],
    'langfuse.trace.metadata.run': run.id,
    'langfuse.trace.metadata.experiment': run.experiment,
    'langfuse.trace.metadata.case': run.case,
    'langfuse.release': run.code?.version ?? run.code?.commit,
    'session.id': run.conversation ?? run.harness?.threadId,
    'user.id': run.subjects?.length === 1 ? run.subjects[0] : null,
  };
}

function aboutCall({ answered, requested, usage, cost, firstTokenMs }: ModelCall, start: number): object {
  // Langfuse adds its kinds of token up, so they must not overlap.
  const tokens =
    usage &&
    present({
      input: usage.freshInput,
      input_cached_tokens: usage.cacheRead,
      input_cache_creation: usage.cacheWrite,
      output: usage.output - (usage.reasoning ?? 0),
      output_reasoning_tokens: usage.reasoning,
    });
  return {
    'langfuse.observation.model.name': answered ?? requested,
    'langfuse.observation.usage_details': tokens && JSON.stringify(tokens),
    'langfuse.observation.cost_details': cost === null ? null : JSON.stringify({ total: cost }),
    'langfuse.observation.completion_start_time':
      firstTokenMs === null ? null : new Date(start + firstTokenMs).toJSON(),
  };
}

/** In OpenAI's shape, which Langfuse shows as a chat. */
function chat(messages: ChatMessage[]): string | null {
  const shaped = messages.map(({ role, content, calls = [], callId }) => {
    const selected = calls.map(({ id, name, ...call }) => ({
      ...{ id, type: 'function' },
      function: { name, arguments: asText(call.rawArguments ?? call.arguments) },
    }));
    return { role, content, tool_call_id: callId, tool_calls: selected.length > 0 ? selected : undefined };
  });
  return shaped.length > 0 ? JSON.stringify(shaped) : null;
}
