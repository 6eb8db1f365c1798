import { expect, test } from 'vitest';
import { detectModelRequest } from './index.ts';

const messages = [{ role: 'user', content: 'Hi' }];
const contents = [{ parts: [{ text: 'Hi' }] }];
const bedrock = { anthropic_version: 'bedrock-2023-05-31', max_tokens: 9, messages };
const vertex = '/v1/projects/p/locations/eu/publishers';
const detect = (path, body, method = 'POST') => detectModelRequest(method, new URL(path, 'https://example.test'), body);

test.each([
  ['/v1/chat/completions', { model: 'm', messages }, 'openai-chat', 'm'],
  ['/chat/completions/', { messages }, 'openai-chat', null],
  ['/openai/deployments/prod/chat/completions?api-version=1', { model: 'm', messages }, 'openai-chat', 'prod'],
  ['/v1/responses', { model: 'm', input: 'Hi' }, 'openai-responses', 'm'],
  ['/v1/responses', { model: 'm', previous_response_id: 'resp_1' }, 'openai-responses', 'm'],
  ['/v1/responses', { prompt: { id: 'pmpt_1' } }, 'openai-responses', null],
  ['/v1/messages?beta=true', { model: 'm', max_tokens: 9, messages }, 'anthropic-messages', 'm'],
  [`${vertex}/anthropic/models/m%401:streamRawPredict`, { max_tokens: 9, messages }, 'anthropic-messages', 'm@1'],
  ['/model/us.m-v1%3A0/invoke', bedrock, 'anthropic-messages', 'us.m-v1:0'],
  ['/model/arn%3Aprofile%2Fm/invoke-with-response-stream', bedrock, 'anthropic-messages', 'arn:profile/m'],
  ['/v1beta/models/m:generateContent', { contents }, 'gemini', 'm'],
  [`${vertex}/google/models/m:streamGenerateContent?alt=sse`, { contents }, 'gemini', 'm'],
])('%s is a model call', (path, body, format, model) => {
  expect(detect(path, body, 'post')).toEqual({ format, model });
  expect(detect(path, body, 'PUT')).toBeNull();
});

test.each([
  ['/messages', { text: 'Hi' }],
  ['/messages', { model: 'sedan', messages }],
  ['/v1/messages/count_tokens', { model: 'm', max_tokens: 9, messages }],
  [`${vertex}/anthropic/models/count-tokens:rawPredict`, { model: 'm', messages }],
  ['/model/mistral.m/invoke', { max_tokens: 9, messages }],
  ['/surveys/1/responses', { input: 'Good', prompt: { id: 'q1' } }],
  ['/v1/responses/input_tokens', { model: 'm', input: 'Hi' }],
  ['/v1/embeddings', { model: 'm', input: 'Hi' }],
  ['/v1beta/models/m:countTokens', { contents }],
  ['/v1/chat/completions', undefined],
  ['/%E0%A4%A', { messages }],
])('%s with %j is not', (path, body) => {
  expect(detect(path, body)).toBeNull();
});
