import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { holds } from '../../../test/support/property.ts';
import { chatDelta, FORMAT_NAMES, geminiParts, parse, SAMPLES, sse } from './fixtures/replies.ts';
import { parseReply } from './index.ts';

/** All reads share one time, so that replies compare whole. */
function parseSplit(format: string, bytes: Uint8Array, cuts: number[]) {
  const starts = [0, ...cuts];
  const chunks = starts.map((start, index) => ({ bytes: bytes.subarray(start, starts[index + 1]), at: 5 }));
  return parseReply(format, 200, chunks);
}

function everyNth(step: number, length: number): number[] {
  return Array.from({ length: Math.floor(length / step) }, (_, index) => (index + 1) * step);
}

const bodies = FORMAT_NAMES.flatMap((format) => {
  const { whole, events } = SAMPLES[format];
  // Each event spans two data lines, so that a CRLF read as two line endings would break it.
  const stream = `\uFEFF${events.map((event) => `: keep-alive\n\n${sse([event]).replace('{', '{\ndata: ')}`).join('')}`;
  return [
    [format, 'whole', JSON.stringify(whole)],
    [format, 'LF', stream],
    [format, 'CRLF', stream.replaceAll('\n', '\r\n')],
    [format, 'CR', stream.replaceAll('\n', '\r')],
  ];
});
bodies.push(['gemini', 'array', JSON.stringify(SAMPLES.gemini.events, null, 1)]);

describe.each(bodies)('%s, %s', (format, _framing, body) => {
  const bytes = Buffer.from(body);
  const expected = parseSplit(format, bytes, []);

  test('pitfall 32: a split at any byte, or at all of them, changes nothing', () => {
    expect(expected.failure).toBeUndefined();
    expect(expected.choices).toEqual(parse(format, SAMPLES[format].whole).choices);
    for (let cut = 0; cut <= bytes.length; cut++) expect(parseSplit(format, bytes, [cut])).toEqual(expected);
    expect(parseSplit(format, bytes, everyNth(1, bytes.length))).toEqual(expected);
  });

  test('pitfall 32: nor does any set of splits, even of a body that was cut short', () => {
    const position = fc.nat(bytes.length);
    const property = fc.property(fc.array(position, { maxLength: 60 }), fc.option(position), (cuts, length) => {
      const arrived = bytes.subarray(0, length ?? bytes.length);
      const sorted = cuts.toSorted((a, b) => a - b);
      expect(parseSplit(format, arrived, sorted)).toEqual(parseSplit(format, arrived, []));
    });
    holds(property, 300);
  });
});

describe.each(FORMAT_NAMES)('%s', (format) => {
  // The last-resort catch would hide a crash, so its message counts as one.
  const expectNoCrash = (reply) => expect(reply.failure?.message ?? '').not.toContain('could not be read');

  test('pitfall 32: never throws on arbitrary bytes', () => {
    const opening = fc.constantFrom('', '{', '[', 'data: ');
    const property = fc.property(opening, fc.uint8Array(), fc.constantFrom(200, 500), (start, rest, status) => {
      expectNoCrash(parseReply(format, status, [{ bytes: Buffer.concat([Buffer.from(start), rest]), at: 0 }]));
    });
    holds(property, 300);
  });

  test('pitfall 32: never throws when any field holds any value', () => {
    const property = fc.property(fc.nat(150), fc.jsonValue(), (target, replacement) => {
      let position = 0;
      const damaged = JSON.stringify(SAMPLES[format], (_key, value) =>
        position++ === target + 3 ? replacement : value,
      );
      const { whole, events } = JSON.parse(damaged);
      expectNoCrash(parse(format, whole));
      expectNoCrash(parse(format, sse([events].flat())));
    });
    holds(property, 2000);
  });
});

// Quadratic work on any of these takes minutes, so the generous limit holds on a busy machine.
const many = (length, event) => Array.from({ length }, (_, index) => event(index));
const calls = (index) =>
  chatDelta({ tool_calls: [{ id: `c${index}`, function: { name: 'f', arguments: '{}' } }] }, 'stop');
test.each([
  ['many calls', 'openai-chat', () => sse(many(50_000, calls))],
  ['one huge event', 'openai-chat', () => sse([chatDelta({ content: 'x'.repeat(8e6) }, 'stop')])],
  ['mixed line endings', 'openai-chat', () => `${':\n'.repeat(3e6)}${sse([chatDelta({}, 'stop')])}\r\n`],
  ['a long array', 'gemini', () => JSON.stringify(many(50_000, () => geminiParts([{ text: 'word ' }], 'STOP')))],
])('takes linear time on %s', (_title, format, build) => {
  const bytes = Buffer.from(build());
  const started = performance.now();
  for (const cuts of [[], everyNth(64, bytes.length)]) expect(parseSplit(format, bytes, cuts).failure).toBeUndefined();
  expect(performance.now() - started).toBeLessThan(15_000);
});
