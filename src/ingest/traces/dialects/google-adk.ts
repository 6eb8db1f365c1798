import type { JsonObject } from '../../../core/json.ts';
import { dataAt, listOf, numberAt, objectOf, textAt } from '../attributes.ts';
import { chatMessages, jsonMessages } from '../messages.ts';
import type { Reading, SpanDialect } from '../reading.ts';
import { usageFrom } from '../usage.ts';

const PREFIX = 'gcp.vertex.agent.';

/** Google's Agent Development Kit follows the GenAI conventions, but keeps content in attributes of its own. */
export const googleAdk: SpanDialect = {
  name: 'google-adk',
  mapped: /^gcp\.vertex\.agent\./,
  read({ name, attributes }) {
    if (attributes[`${PREFIX}llm_request`] === undefined) return undefined;
    const data = (key: string): JsonObject => objectOf(dataAt(attributes, PREFIX + key));
    if (name === 'call_llm') {
      const conversation = textAt(attributes, `${PREFIX}session_id`);
      return { ...callOf(data('llm_request'), data('llm_response')), conversation };
    }
    const tool = textAt(attributes, 'gen_ai.tool.name');
    // After tools that ran side by side, one more span repeats their results.
    if (tool === '(merged tools)') return { kind: 'span' };
    const [input, output] = [
      dataAt(attributes, `${PREFIX}tool_call_args`),
      dataAt(attributes, `${PREFIX}tool_response`),
    ];
    const target = tool === 'transfer_to_agent' && textAt(objectOf(input), 'agent_name');
    if (target) return { kind: 'handoff', name: target };
    // With content capture off, both are written as {}.
    return attributes[`${PREFIX}tool_response`] === '{}' && attributes[`${PREFIX}tool_call_args`] === '{}'
      ? {}
      : { input, output };
  },
};

function callOf(request: JsonObject, response: JsonObject): Reading {
  const config = objectOf(request.config);
  const contents = jsonMessages(request.contents, 'user');
  const tokens = objectOf(response.usage_metadata);
  const [answer, reasoning] = [numberAt(tokens, 'candidates_token_count'), numberAt(tokens, 'thoughts_token_count')];
  const counts = {
    input: numberAt(tokens, 'prompt_token_count'),
    // Gemini counts thoughts beside the answer.
    output: answer === undefined ? undefined : answer + (reasoning ?? 0),
    cacheRead: numberAt(tokens, 'cached_content_token_count'),
    reasoning,
  };
  return {
    kind: 'model',
    prompt: contents && [...chatMessages(config.system_instruction, 'system'), ...contents],
    reply: jsonMessages(response.content, 'assistant'),
    offersTools: listOf(config.tools).length > 0 || undefined,
    model: {
      requested: textAt(request, 'model'),
      answered: textAt(response, 'model_version'),
      usage: usageFrom(counts, tokens),
    },
  };
}
