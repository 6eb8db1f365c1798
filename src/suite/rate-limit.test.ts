import { expect, test } from 'vitest';
import { aRun, modelStep } from '../../test/support/runs.ts';
import { rateLimitOf } from './rate-limit.ts';

function refused(headers, body = '', ending = { by: 'error' }) {
  const step = modelStep(null, 0, {
    output: { status: 429, headers, body },
    model: { failure: { code: 'rejected', message: body } },
  });
  return aRun({ ending, steps: [step] });
}

test('pitfall 37: a wait is honoured within a cap, and grows when none is given', () => {
  const wait = (headers, attempt = 0) => rateLimitOf(refused(headers), attempt).waitMs;
  expect(wait({ 'retry-after': '86400' })).toBe(60_000);
  expect(wait({ 'retry-after': '2', 'retry-after-ms': '1500' })).toBe(1500);
  expect(wait({ 'retry-after': 'Tue, 06 Jan 2015 10:00:00 GMT' })).toBe(0);
  expect([0, 1, 2].map((attempt) => wait({ 'retry-after': 'soon' }, attempt))).toEqual([1000, 2000, 4000]);
});

test('pitfall 37: a daily quota is spent, and one per minute is not', () => {
  expect(rateLimitOf(refused({}, 'Limit on requests per day (RPD)'), 0).spent).toBe(true);
  expect(rateLimitOf(refused({}, 'Quota exceeded: GenerateRequestsPerMinutePerProject'), 0).spent).toBe(false);
});

test('an agent that coped with the refusal is left alone', () => {
  expect(rateLimitOf(refused({}, '', { by: 'finished' }), 0)).toBeUndefined();
});

function limitOf(status, error, headers = {}) {
  const failure = { code: status < 400 ? 'provider-error' : 'rejected', message: error.message ?? '' };
  const step = modelStep(null, 0, { output: { status, headers, body: JSON.stringify({ error }) }, model: { failure } });
  return rateLimitOf(aRun({ ending: { by: 'error' }, steps: [step] }), 0);
}

test.each([
  [429, { code: 'project_spend_limit_exceeded' }],
  [429, { code: 'credit_balance_exhausted' }],
  [429, { type: 'rate_limit_error', details: { error_code: 'enforced_spend_limit_reached' } }],
  [400, { message: 'You have reached your specified workspace API usage limits.' }],
  [402, { message: 'Payment required' }],
  [429, { details: [{ violations: [{ quotaId: 'GenerateRequestsPerDayPerProjectPerModel' }] }] }],
  [200, { code: 'insufficient_quota' }],
])('status %i with %j is a spent quota', (status, error) => expect(limitOf(status, error).spent).toBe(true));

test.each([
  [529, { type: 'overloaded_error' }, 1000],
  [503, { status: 'UNAVAILABLE' }, 1000],
  [429, { details: [{ retryDelay: '17s' }] }, 17_000],
  [429, { message: 'Please retry in 17.5s.', details: [{ retryDelay: '17s' }] }, 17_500],
  [200, { code: 'rate_limit_exceeded', message: 'Please try again in 350ms.' }, 350],
])('status %i with %j is waited for', (status, error, waitMs) => {
  expect(limitOf(status, error)).toEqual({ spent: false, waitMs });
});

test.each([
  [429, { message: 'Request too large for gpt-4o on tokens per min (TPM)' }, {}],
  [429, {}, { 'x-should-retry': 'false' }],
  [400, { message: 'Invalid value: "a daily limit of $5 per day"' }, {}],
  [500, { message: 'Oops' }, {}],
])('status %i with %j is an ordinary error', (status, error, headers) => {
  expect(limitOf(status, error, headers)).toBeUndefined();
});
