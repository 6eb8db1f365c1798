import type { JsonObject } from '../../core/json.ts';
import { type Charges, type Draft, entryAt, inIndexOrder, type WireFormat } from './draft.ts';
import { count, object, objects, text } from './fields.ts';
import { type Item, providerCallsOf, readItem } from './openai-items.ts';
import { openaiUsage, requestedModel } from './openai-shared.ts';
import { reportedError, UNEXPLAINED } from './provider-error.ts';

const FINAL_EVENTS = new Set(['response.completed', 'response.incomplete', 'response.failed']);

export const openaiResponses: WireFormat = {
  name: 'openai-responses',
  detect,
  recognises: (payload) => Array.isArray(payload.output) || text(payload.type).startsWith('response.'),
  readWhole: (body) => toDraft(body, objects(body.output).map(readItem), true),
  readStream,
};

function detect(path: string, body: JsonObject): { model: string | null } | null {
  if (!path.endsWith('/responses')) return null;
  const model = requestedModel(path, body);
  const hasInput = typeof body.input === 'string' || Array.isArray(body.input);
  const continues = Boolean(body.previous_response_id || body.conversation);
  // A stored prompt carries its own model and input.
  const storedPrompt = text(object(body.prompt).id).startsWith('pmpt_');
  return storedPrompt || (model && (hasInput || continues)) ? { model } : null;
}

function readStream(events: readonly JsonObject[]): Draft {
  const items = new Map<number, Item>();
  let response: JsonObject = {};
  let finished = false;
  let index = 0;
  for (const event of events) {
    const type = text(event.type);
    index = count(event.output_index) ?? index;
    if (event.response) response = object(event.response);
    if (FINAL_EVENTS.has(type)) finished = true;
    else if (type.startsWith('response.output_item.')) items.set(index, readItem(object(event.item)));
    else if (type.endsWith('.delta')) addDelta(entryAt(items, index, readItem), event);
  }
  // The final event repeats the whole output, except on servers that leave it empty.
  const output = finished ? objects(response.output) : [];
  return toDraft(response, output.length > 0 ? output.map(readItem) : inIndexOrder(items), finished);
}

function addDelta(item: Item, event: JsonObject): void {
  const delta = text(event.delta);
  switch (event.type) {
    case 'response.output_text.delta':
    case 'response.refusal.delta':
    case 'response.audio.transcript.delta':
      item.text += delta;
      break;
    case 'response.reasoning_summary_text.delta':
    case 'response.reasoning_text.delta': {
      const part = count(event.summary_index ?? event.content_index) ?? 0;
      item.thoughts.set(part, (item.thoughts.get(part) ?? '') + delta);
      break;
    }
    case 'response.function_call_arguments.delta':
      if (item.call) item.call.argumentText += delta;
      break;
    case 'response.custom_tool_call_input.delta':
      if (item.call) item.call.value = text(item.call.value) + delta;
      break;
  }
}

function toDraft(response: JsonObject, items: Item[], finished: boolean): Draft {
  const thoughts = items.flatMap((item) => inIndexOrder(item.thoughts));
  const choice = {
    text: items.map((item) => item.text).join(''),
    reasoning: thoughts.filter(Boolean).join('\n\n'),
    calls: items.flatMap(({ call }) => call ?? []),
    finish: finished ? text(object(response.incomplete_details).reason) || text(response.status) || null : null,
  };
  const error = reportedError(response) ?? (response.status === 'failed' ? UNEXPLAINED : undefined);
  return {
    answered: text(response.model) || null,
    choices: [choice],
    usage: finished ? openaiUsage(response.usage) : null,
    finished,
    failure: error ? { code: 'provider-error', message: error } : undefined,
    providerCalls: providerCallsOf(items),
    charges: chargesIn(response, items),
  };
}

function chargesIn(response: JsonObject, items: readonly Item[]): Charges {
  const ofType = (pattern: RegExp): Item[] =>
    items.filter(({ entry, call }) => !call && pattern.test(text(entry.type)));
  // Opening a page that a search found is not another search.
  const searches = ofType(/^web_search_call$/).filter(
    ({ entry }) => (object(entry.action).type ?? 'search') === 'search',
  );
  return {
    tier: text(response.service_tier),
    webSearches: searches.length,
    fileSearches: ofType(/^file_search_call$/).length,
    unlisted: ofType(/^(image_generation|code_interpreter|shell)_call$/).length > 0,
  };
}
