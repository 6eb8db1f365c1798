import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds } from '../../test/support/property.ts';
import { aRun } from '../../test/support/runs.ts';
import { snapshot } from '../core/codec.ts';
import { readRunBody, runPayload } from './payloads.ts';

function conversation(turns) {
  const messages = Array.from({ length: turns }, (_, index) => ({
    role: 'user',
    content: `${index} ${'words '.repeat(100)}`,
  }));
  const system = 'policy '.repeat(500);
  return aRun({
    steps: messages.map((_, index) => ({ input: { body: { system, messages: messages.slice(0, index + 1) } } })),
  });
}

test('pitfall 41: a repeated message is stored once, so ten times the turns is about ten times the size', () => {
  const [short, long] = [20, 200].map((turns) => runPayload(conversation(turns)).body.length);
  expect(long / short).toBeLessThan(10.5);
  expect(readRunBody(runPayload(conversation(200)).body)).toEqual(conversation(200));
});

test('any step comes back byte for byte', () => {
  const lookalike = fc.constant({ $inquest: 'pooled', value: [[0, 1]] });
  const value = fc.oneof(fc.jsonValue(), lookalike, fc.string({ minLength: 200, maxLength: 210 }));
  const property = fc.property(fc.array(value), (values) => {
    const run = aRun({ steps: values.map((item) => ({ input: snapshot({ item, values }), output: snapshot(item) })) });
    expect(JSON.stringify(readRunBody(runPayload(run).body))).toBe(JSON.stringify(run));
  });
  holds(property);
});
