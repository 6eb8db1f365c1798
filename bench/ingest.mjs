// Sends spans to `inquest serve` beside a process that merely decodes the same protobuf.
// Usage: node bench/ingest.mjs [spans] [FILE.pb…]. Without files it sends the agent's traces made below. Linux only.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createJiti } from 'jiti';

const TARGET = 0.1;
const [wanted = '1000000', ...files] = process.argv.slice(2);
const { ExportRequest } = await createJiti(import.meta.url).import('../src/ingest/otlp/proto.ts');
const spansOf = (request) =>
  request.resourceSpans.flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans));

/** A request, two model calls that hold their messages, and a tool call between them. */
function agentTrace(number) {
  const words = (count) => 'Please see to my order, which was due last week and is still not here. '.repeat(count);
  const said = (role, content) => ({ role, parts: [{ type: 'text', content }] });
  const chat = (...more) => ({
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': 'openai',
    'gen_ai.request.model': 'gpt-4o',
    'gen_ai.response.model': 'gpt-4o-2024-08-06',
    'gen_ai.usage.input_tokens': 300,
    'gen_ai.usage.output_tokens': 40,
    'gen_ai.input.messages': JSON.stringify([said('system', words(10)), said('user', words(2)), ...more]),
    'gen_ai.output.messages': JSON.stringify([said('assistant', words(3))]),
  });
  const tool = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'find_order',
    'gen_ai.tool.call.arguments': '{"id":7}',
    'gen_ai.tool.call.result': JSON.stringify({ id: 7, note: words(2) }),
  };
  const root = { 'gen_ai.operation.name': 'invoke_agent', 'user.id': `user-${number}` };
  return [root, chat(), tool, chat(said('assistant', words(3)))].map((attributes, index) => ({
    traceId: Buffer.from(`trace-${number}`.padEnd(16)),
    spanId: Buffer.alloc(8, index + 1),
    parentSpanId: index > 0 ? Buffer.alloc(8, 1) : undefined,
    name: attributes['gen_ai.operation.name'],
    startTimeUnixNano: `180000000${index}000000000`,
    endTimeUnixNano: `180000000${index === 0 ? 5 : index + 1}000000000`,
    attributes: Object.entries(attributes).map(([key, value]) => ({
      key,
      value: typeof value === 'number' ? { intValue: value } : { stringValue: value },
    })),
  }));
}

const made = {
  resourceSpans: [{ scopeSpans: [{ spans: Array.from({ length: 128 }, (_, n) => agentTrace(n)).flat() }] }],
};
// Protobuf messages that are joined end to end make one message.
const template = Buffer.concat(
  files.length > 0
    ? files.map((file) => readFileSync(file))
    : [ExportRequest.encode(ExportRequest.fromObject(made)).finish()],
);
const templateSpans = spansOf(ExportRequest.decode(template));
const idOffsets = templateSpans.map(({ traceId }) => traceId.byteOffset - template.byteOffset);
const batches = Math.ceil(Number(wanted) / templateSpans.length);
const total = batches * templateSpans.length;

function batch(number) {
  const bytes = Buffer.from(template);
  for (const offset of idOffsets) bytes.writeUInt32BE(Math.imul(number + 1, 2_654_435_761) >>> 0, offset);
  return bytes;
}

function decodesPerCpuSecond() {
  const rounds = Math.ceil(200_000 / templateSpans.length);
  const before = process.cpuUsage();
  for (let round = 0; round < rounds; round++) ExportRequest.decode(template);
  const { user, system } = process.cpuUsage(before);
  return (rounds * templateSpans.length) / ((user + system) / 1e6);
}

/** Sends every batch to a new server, and waits until all is stored or, with `seal`, sealed too. */
async function measure({ seal }) {
  const store = mkdtempSync(join(tmpdir(), 'inquest-bench-'));
  const flags = ['--port', '0', '--quiet-seconds', seal ? '1' : '86400', '--store', store, '--json'];
  const command = [...process.execArgv, join(import.meta.dirname, '../dist/cli.js'), 'serve', ...flags];
  const server = spawn(process.execPath, command, { stdio: ['ignore', 'pipe', 'ignore'] });
  const proc = (file) => readFileSync(`/proc/${server.pid}/${file}`, 'utf8');
  const cpuSeconds = () =>
    proc('stat')
      .split(' ')
      .slice(13, 15)
      .reduce((sum, ticks) => sum + ticks / 100, 0);
  const peakMiB = () => Math.round(/VmHWM:\s+(\d+)/.exec(proc('status'))[1] / 1024);
  try {
    const { url } = JSON.parse((await once(server.stdout, 'data'))[0]);
    const start = { wall: performance.now(), cpu: cpuSeconds() };
    const peaks = [];
    let next = 0;
    const send = async () => {
      for (let number = next++; number < batches; number = next++) {
        await deliver(url, batch(number));
        peaks[Math.floor((number * 10) / batches)] = peakMiB();
      }
    };
    await Promise.all(Array.from({ length: 4 }, send));
    while (seal && !(await (await fetch(`${url}/metrics`)).text()).includes('inquest_inbox_traces 0')) await sleep(250);
    const [wall, cpu] = [(performance.now() - start.wall) / 1000, cpuSeconds() - start.cpu];
    const ratio = total / cpu / decodeRate;
    console.log(
      `${seal ? 'stored and sealed' : 'stored'}: ${Math.round(total / cpu)} spans a CPU-second, ratio ${ratio.toFixed(3)}`,
    );
    console.log(
      `  ${Math.round(total / wall)} a second; ${Math.round(statSync(join(store, 'inquest.db')).size / total)} bytes a span on disk`,
    );
    console.log(`  peak MiB after each tenth: ${peaks.join(', ')}; at the end: ${peakMiB()}`);
    return ratio;
  } finally {
    server.kill(seal ? 'SIGTERM' : 'SIGKILL');
    await once(server, 'close');
    rmSync(store, { recursive: true });
  }
}

async function deliver(url, body) {
  for (let tries = 0; ; tries++) {
    const response = await fetch(`${url}/v1/traces`, {
      method: 'POST',
      body,
      headers: { 'content-type': 'application/x-protobuf' },
    });
    const answer = await response.text();
    if (response.status === 200) return;
    if (response.status !== 503 || tries > 100) throw new Error(`${response.status} ${answer}`);
    await sleep(1000 * response.headers.get('retry-after'));
  }
}

const decodeRate = decodesPerCpuSecond();
console.log(
  `${total} spans of ${Math.round(template.length / templateSpans.length)} bytes, ${templateSpans.length} a request`,
);
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
console.log(
  `decoding alone: ${Math.round(decodeRate)} spans a CPU-second; the target for storing is ${TARGET} of that`,
);
process.exitCode = (await measure({ seal: false })) >= TARGET ? 0 : 1;
await measure({ seal: true });
