import type { Json, JsonObject } from '../../core/json.ts';
import type { Usage } from '../../core/run.ts';
import { type Block, blocksOf, choiceOf, openBlock, providerCallsOf } from './anthropic-blocks.ts';
import type { Charges, Draft, WireFormat } from './draft.ts';
import { count, object, objects, text } from './fields.ts';

const VERTEX_PATH = /\/publishers\/anthropic\/models\/([^/:]+):(?:rawPredict|streamRawPredict)$/;
const BEDROCK_PATH = /\/model\/(.+)\/invoke(?:-with-response-stream)?$/;
const BILLED_APART = new Set<Json | undefined>(['compaction', 'advisor_message']);

export const anthropicMessages: WireFormat = {
  name: 'anthropic-messages',
  detect,
  recognises: (payload) => /^(message|content_block)_/.test(text(payload.type)) || Array.isArray(payload.content),
  readWhole,
  readStream,
};

function detect(path: string, body: JsonObject): { model: string | null } | null {
  // The API requires `max_tokens`. Token counting and a chat app's own endpoint have no use for it.
  if (!Array.isArray(body.messages) || typeof body.max_tokens !== 'number') return null;
  // Bedrock serves other makers' models at the same path.
  const inPath = VERTEX_PATH.exec(path) ?? (body.anthropic_version ? BEDROCK_PATH.exec(path) : null);
  const model = path.endsWith('/messages') ? text(body.model) : inPath?.[1];
  return model ? { model } : null;
}

function readWhole(message: JsonObject): Draft {
  return toDraft(message, blocksOf(message), true);
}

function readStream(events: readonly JsonObject[]): Draft {
  const blocks: Block[] = [];
  const byIndex = new Map<number | null, Block>();
  const begin = (index: number | null, block: Block): Block => {
    // A model that takes over from another writes over the block that was left unfinished.
    if (byIndex.get(index)?.incomplete) blocks.pop();
    blocks.push(block);
    byIndex.set(index, block);
    return block;
  };
  let message: JsonObject = {};
  let counted = false;
  let finished = false;
  for (const event of events) {
    const index = count(event.index);
    const delta = object(event.delta);
    switch (event.type) {
      case 'message_start':
        message = { ...object(event.message) };
        blocks.push(...blocksOf(message));
        // The output count here is a placeholder, unless the message is already complete.
        counted = Boolean(message.stop_reason);
        break;
      case 'content_block_start': {
        const { head } = begin(index, openBlock(object(event.content_block)));
        if (head.type === 'fallback') message.model = text(object(head.to).model);
        break;
      }
      case 'content_block_delta': {
        const block = byIndex.get(index) ?? begin(index, openBlock());
        block.text += text(delta.text);
        block.thinking += text(delta.thinking);
        block.json += text(delta.partial_json);
        break;
      }
      case 'content_block_stop': {
        const block = byIndex.get(index);
        if (block) block.incomplete = event.incomplete === true;
        break;
      }
      case 'message_delta':
        message.stop_reason = text(delta.stop_reason) || text(message.stop_reason);
        // Each count is the total so far.
        message.usage = { ...object(message.usage), ...withoutNulls(object(event.usage)) };
        counted ||= count(object(event.usage).output_tokens) !== null;
        break;
      case 'message_stop':
        finished = true;
        break;
    }
  }
  return toDraft(counted ? message : { ...message, usage: null }, blocks, finished);
}

function toDraft(message: JsonObject, blocks: readonly Block[], finished: boolean): Draft {
  const finish = text(message.stop_reason) || null;
  const discarded = { code: 'provider-error', message: "The model's output did not match its schema." } as const;
  return {
    answered: text(message.model) || null,
    choices: [choiceOf(blocks, finish)],
    usage: readUsage(object(message.usage)),
    finished,
    failure: finish === 'schema_enforcement_failed' ? discarded : undefined,
    providerCalls: providerCallsOf(blocks),
    charges: chargesIn(object(message.usage)),
  };
}

function chargesIn({ service_tier, speed, inference_geo, iterations }: JsonObject): Charges {
  const usedOtherModel = objects(iterations).some(
    ({ type }) => type === 'advisor_message' || type === 'fallback_message',
  );
  return { tier: text(service_tier), unlisted: usedOtherModel || speed === 'fast' || inference_geo === 'us' };
}

function withoutNulls(figures: JsonObject): JsonObject {
  return Object.fromEntries<Json>(Object.entries(figures).filter(([, value]) => value !== null));
}

/** The input count already excludes cached tokens, and the output count includes thinking. */
function readUsage(raw: JsonObject): Usage | null {
  // Compacting the context and asking an advisor are billed, yet left out of the top-level figures.
  const extras = objects(raw.iterations).filter(({ type }) => BILLED_APART.has(type));
  const total = (field: string): number | null => {
    const own = count(raw[field]);
    return own === null ? null : extras.reduce((sum, figures) => sum + (count(figures[field]) ?? 0), own);
  };
  const freshInput = total('input_tokens');
  const output = total('output_tokens');
  if (freshInput === null || output === null) return null;
  const cacheRead = total('cache_read_input_tokens');
  const cacheWrite = total('cache_creation_input_tokens');
  // Servers that do not count send zeros, which no real call has.
  if (!freshInput && !output && !cacheRead && !cacheWrite) return null;
  const reasoning = count(object(raw.output_tokens_details).thinking_tokens);
  return { freshInput, cacheRead, cacheWrite, output, reasoning, raw };
}
