import { z } from '@hono/zod-openapi';
import { PROTOCOL_VERSION } from '../../capture/reported/protocol.ts';
import { decode } from '../../core/codec.ts';
import type { Json } from '../../core/json.ts';

const MAX_STEP_MESSAGES = 200_000;

const protocol = z.literal(PROTOCOL_VERSION, {
  error: `this server speaks version ${PROTOCOL_VERSION}; install the recorder that came with it`,
});
const value = z
  .unknown()
  .refine(isEncoded, 'it is not a value in the encoding')
  .openapi({ description: 'A value in the encoding of docs/python-protocol.md' }) as z.ZodType<Json>;
const fields = z.record(z.string(), value);
const name = z.string().min(1).max(1000);
const id = z.int();
const at = z.number().nonnegative();
const parent = id.nullable();
const headers = z.array(z.tuple([z.string(), z.string()]));
const columns = z.record(z.string(), z.union([z.string(), z.array(z.string())]));
const table = z.object({
  columns: z.array(z.string()),
  types: z.array(z.union([z.string(), z.int()])),
  primary: z.array(z.int()),
  values: z.array(z.array(value)),
});

const place = { type: z.literal('begin'), id, parent, at };
const begin = z.discriminatedUnion('kind', [
  z.object({ ...place, kind: z.enum(['span', 'handoff', 'event', 'clock', 'random']), name, input: value.optional() }),
  z.object({
    ...{ ...place, kind: z.enum(['tool', 'retrieval']), name, input: value },
    ...{ writes: z.boolean(), opaque: z.boolean(), code: z.string() },
  }),
  z.object({ ...place, kind: z.literal('query'), name, sql: z.string(), params: value, connection: z.int() }),
  z.object({
    ...place,
    kind: z.literal('http'),
    method: name,
    url: z.url({ protocol: /^https?$/ }),
    headers,
    body: z.string(),
  }),
]);
const step = z.discriminatedUnion('type', [
  begin,
  z.object({
    ...{ type: z.literal('end'), id, at, output: value.optional(), types: value.optional(), error: value.optional() },
    ...{ table: table.optional(), changes: z.int().optional(), cancelled: z.boolean().optional() },
  }),
  z.object({ type: z.literal('head'), id, at, status: z.int().min(200).max(999), statusText: z.string(), headers }),
  z.object({ type: z.literal('chunk'), id, at, data: z.string() }),
  z.object({ type: z.literal('gap'), parent, at, text: z.string(), mayHidePath: z.boolean() }),
]);
const source = z.object({
  name,
  dialect: z.enum(['sqlite', 'postgres']),
  file: z.string().optional(),
  options: z.strictObject({
    isolate: z.boolean().optional(),
    keepRows: z.boolean().optional(),
    keys: columns.optional(),
    subjects: columns.optional(),
  }),
});

export const RecordedRun = z.strictObject({
  ...{ protocol, id: name, name, threadId: z.string(), durationMs: at, setup: fields, vars: fields },
  startedAt: z.iso.datetime({ offset: true }),
  loadedAt: z.iso.datetime({ offset: true }),
  code: z.object({ files: z.record(z.string(), z.string()), commit: name.optional(), dirty: z.boolean().optional() }),
  subjects: z.array(name),
  messages: z.array(z.object({ role: name }).catchall(value)),
  reply: value.optional(),
  failure: z.object({ name, message: z.string(), stack: z.string() }).optional(),
  tools: z.array(name),
  sources: z.array(source),
  steps: z.array(step).max(MAX_STEP_MESSAGES),
  rereads: z.array(z.object({ source: name, sql: z.string(), params: value, table })),
});

export const Comparison = z.strictObject({
  protocol,
  id: name,
  ordered: z.hash('sha256'),
  unordered: z.hash('sha256'),
});

export const Interaction = Comparison.extend({
  ...{ codeVersion: z.string(), setup: value, query: z.string() },
  ...{ rows: z.array(value), subjects: z.array(name) },
});

function isEncoded(given: unknown): boolean {
  try {
    decode(given as Json);
    return given !== undefined;
  } catch {
    return false;
  }
}
