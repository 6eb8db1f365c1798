import { gzipSync } from 'node:zlib';
import protobuf from 'protobufjs';
import { expect, test } from 'vitest';
import { Secrets } from '../core/secrets.ts';
import { planImport } from './import-files.ts';
import { jsonRequest, protobufRequest } from './otlp/test-samples.ts';
import { jsonLines, reply, sampleFile, user } from './test-samples.ts';
import { refundTrace, span, TRACE } from './traces/test-samples.ts';
import { traceToRun } from './traces/to-run.ts';

// The padding carries a message across the chunks in which a file is read.
const spans = [...refundTrace(), span(7, 1, { padding: 'x'.repeat(100_000) })];
const halves = [spans.slice(3), spans.slice(0, 3)];
const lines = jsonLines(...halves.map((half) => jsonRequest(half)));
const messages = halves.map(protobufRequest);
const expected = [{ ...traceToRun(spans).run, case: TRACE }];

async function imported(...contents: unknown[]) {
  const { experiment, traces } = await planImport(contents.map((content) => sampleFile(content)));
  const runs = [];
  for await (const { run } of traces.runs(Secrets.fromEnvironment())) runs.push(run);
  return { experiment, runs };
}

function withLength(message: Buffer): Buffer[] {
  const length = Buffer.alloc(4);
  length.writeUInt32BE(message.length);
  return [length, message];
}

test.each<[string, unknown]>([
  ['JSON', jsonRequest(spans)],
  ['a JSON list', halves.map((half) => jsonRequest(half))],
  ['JSON Lines', lines],
  ['JSON Lines among logs', jsonLines({ resourceLogs: [] }) + lines],
  ['gzipped JSON Lines', gzipSync(lines)],
  ['protobuf', Buffer.concat(messages)],
  ['gzipped protobuf', gzipSync(Buffer.concat(messages))],
  ["the collector's protobuf file", Buffer.concat(messages.flatMap(withLength))],
  ['delimited protobuf', Buffer.concat(messages.map((message) => protobuf.Writer.create().bytes(message).finish()))],
])('a trace in %s is one run', async (_name, content) => {
  const { experiment, runs } = await imported(content);
  expect(experiment).toMatchObject({ planned: 1, files: [{ format: 'otlp' }] });
  expect(runs).toEqual(expected);
});

test('pitfall 48: a trace that is spread over files, and partly repeated, is one run', async () => {
  const { experiment, runs } = await imported(messages[0], [user, reply], lines);
  expect(experiment.planned).toBe(2);
  expect(runs).toEqual(expected);
});

test('rejected spans are counted, with the place of the first', async () => {
  const { experiment, runs } = await imported(lines + jsonLines(jsonRequest([span(0, 1), span(0, 1)])));
  expect(experiment.files).toMatchObject([
    { rejectedSpans: 2, reason: expect.stringMatching(/line 3: span 1: its span id is all zeros/) },
  ]);
  expect(runs).toEqual(expected);
});

test.each<[unknown, RegExp]>([
  [Buffer.concat(messages).subarray(0, -5), /at byte \d+: the file ends inside a protobuf message/],
  [gzipSync(lines).subarray(0, -20), /the gzip data is damaged/],
  [`${lines}{"rows":[]}`, /line 3: the request cannot be read as OTLP traces/],
  [{ resourceSpans: [] }, /holds no spans/],
  [jsonRequest([span(0, 1)]), /all zeros. No span in the file can be read/],
])('a bad file stops the import (%#)', async (content, message) => {
  await expect(imported(content)).rejects.toThrow(message);
});
