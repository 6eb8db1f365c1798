import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { geminiParts, parse, sse } from '../wire/fixtures/replies.ts';
import { costOf } from './prices.ts';

// The list's tier prices begin on a date.
beforeAll(() => vi.setSystemTime('2026-12-01'));
afterAll(() => vi.useRealTimers());

/** In millionths of a dollar, so that tokens times the price per million gives it. */
function cost(format, body, own = {}) {
  const reply = parse(format, body);
  const dollars = costOf({ ...reply, format, requested: null }, 'http://127.0.0.1', own, reply.charges);
  return dollars === null ? null : Math.round(dollars * 1e6);
}

const usage = { input_tokens: 1000, output_tokens: 100 };
const chatUsage = { prompt_tokens: 1000, completion_tokens: 100 };
const chat = (fields) => ({ model: 'gpt-5', choices: [{ finish_reason: 'stop' }], usage: chatUsage, ...fields });
const claude = (figures) => ({ model: 'claude-sonnet-4-5', content: [], usage: { ...usage, ...figures } });
const gemini = (modelVersion, figures, candidate = {}) => ({
  candidates: [{ ...geminiParts([], 'STOP').candidates[0], ...candidate }],
  usageMetadata: { promptTokenCount: 1000, candidatesTokenCount: 100, ...figures },
  modelVersion,
});

test.each([
  ['default', 2250],
  ['flex', 1125],
  ['priority', 4500],
  ['scale', null],
])("OpenAI's %s tier costs %s", (service_tier, expected) => {
  expect(cost('openai-chat', chat({ service_tier }))).toBe(expected);
  expect(cost('openai-chat', sse([chat({ service_tier })]))).toBe(expected);
  expect(cost('openai-responses', { model: 'gpt-5', output: [], usage, service_tier })).toBe(expected);
});

test('a cache write for an hour costs more than one for five minutes', () => {
  const cache_creation = { ephemeral_5m_input_tokens: 400, ephemeral_1h_input_tokens: 600 };
  const body = claude({ cache_creation_input_tokens: 1000, cache_creation });
  expect(cost('anthropic-messages', body)).toBe(4500 + 400 * 3.75 + 600 * 6);
});

test('searches are charged', () => {
  expect(cost('anthropic-messages', claude({ server_tool_use: { web_search_requests: 2 } }))).toBe(4500 + 20_000);
  const search = (type) => ({ type: 'web_search_call', action: { type } });
  const output = [search('search'), search('open_page'), { type: 'file_search_call' }];
  expect(cost('openai-responses', { model: 'gpt-5', output, usage })).toBe(2250 + 10_000 + 2500);
  const grounded = { groundingMetadata: { webSearchQueries: ['a', 'b'] } };
  const extra = (model) => cost('gemini', gemini(model, {}, grounded)) - cost('gemini', gemini(model));
  expect([extra('gemini-2.5-flash'), extra('gemini-3-flash-preview')]).toEqual([35_000, 2 * 14_000]);
});

test('audio has its own price', () => {
  const promptTokensDetails = [{ modality: 'AUDIO', tokenCount: 1000 }];
  expect(cost('gemini', gemini('gemini-2.5-flash', { promptTokensDetails }))).toBe(1000 * 1 + 100 * 2.5);
  const spoken = { ...chatUsage, completion_tokens_details: { audio_tokens: 100 } };
  expect(cost('openai-chat', chat({ model: 'gpt-audio', usage: spoken }))).toBe(1000 * 2.5 + 100 * 64);
  expect(cost('openai-chat', chat({ model: 'gpt-4o-audio-preview', usage: spoken }))).toBeNull();
});

test.each([
  ['anthropic-messages', claude({ speed: 'fast' })],
  ['anthropic-messages', claude({ service_tier: 'priority' })],
  ['anthropic-messages', claude({ iterations: [{ type: 'advisor_message', model: 'other', ...usage }] })],
  ['anthropic-messages', claude({ iterations: [{ type: 'fallback_message', model: 'other', ...usage }] })],
  ['gemini', gemini('gemini-2.5-flash', { trafficType: 'ON_DEMAND_PRIORITY' })],
  ['openai-responses', { model: 'gpt-5', output: [{ type: 'image_generation_call' }], usage }],
  ['openai-chat', chat({ model: 'deepseek-r1:8b' })],
])("a rate that is not on the list is unknown, unless it is the suite's own (%#)", (format, body) => {
  expect(cost(format, body)).toBeNull();
  expect(cost(format, body, { [body.model ?? body.modelVersion]: { input: 1, output: 1 } })).toBeGreaterThan(0);
});

test("the standard tier's other names, and Gemini's name for a model behind OpenAI's format", () => {
  expect(cost('anthropic-messages', claude({ service_tier: 'standard', speed: 'standard' }))).toBe(4500);
  expect(cost('gemini', gemini('gemini-2.5-flash', { trafficType: 'ON_DEMAND' }))).toBe(550);
  expect(cost('openai-chat', chat({ model: 'models/gemini-2.5-flash' }))).toBe(550);
});
