// Sends spans to `inquest serve` until all are sealed, beside a process that merely decodes the same protobuf.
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

const decodeRate = decodesPerCpuSecond();
const store = mkdtempSync(join(tmpdir(), 'inquest-bench-'));
const cli = join(import.meta.dirname, '../dist/cli.js');
const flags = ['--port', '0', '--quiet-seconds', '1', '--store', store, '--json'];
const server = spawn(process.execPath, [...process.execArgv, cli, 'serve', ...flags], {
  stdio: ['ignore', 'pipe', 'inherit'],
});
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
  let [next, refused] = [0, 0];
  const send = async () => {
    for (let number = next++; number < batches; number = next++) {
      const request = { method: 'POST', body: batch(number), headers: { 'content-type': 'application/x-protobuf' } };
      for (let tries = 0; ; tries++) {
        const response = await fetch(`${url}/v1/traces`, request);
        const answer = await response.text();
        if (response.status === 200) break;
        if (response.status !== 503 || tries > 100) throw new Error(`${response.status} ${answer}`);
        refused++;
        await sleep(1000 * response.headers.get('retry-after'));
      }
      peaks[Math.floor((number * 10) / batches)] = peakMiB();
    }
  };
  await Promise.all(Array.from({ length: 4 }, send));
  const acknowledged = (performance.now() - start.wall) / 1000;
  while (!(await (await fetch(`${url}/metrics`)).text()).includes('inquest_inbox_traces 0')) await sleep(250);
  const [wall, cpu] = [(performance.now() - start.wall) / 1000, cpuSeconds() - start.cpu];

  const ratio = total / cpu / decodeRate;
  const rate = (seconds) => Math.round(total / seconds);
  console.log(
    `${total} spans of ${Math.round(template.length / templateSpans.length)} bytes, ${templateSpans.length} a request`,
  );
  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`);
  console.log(`decoding alone     ${Math.round(decodeRate)} spans a CPU-second`);
  console.log(`stored and sealed  ${rate(cpu)} spans a CPU-second, ${rate(wall)} a second`);
  console.log(`acknowledged       ${rate(acknowledged)} a second, with ${refused} requests told to wait`);
  console.log(`ratio              ${ratio.toFixed(3)} (target: at least ${TARGET})`);
  console.log(`peak memory        ${peaks.join(', ')} MiB after each tenth; ${peakMiB()} at the end`);
  console.log(`on disk            ${Math.round(statSync(join(store, 'inquest.db')).size / total)} bytes a span`);
  process.exitCode = ratio >= TARGET ? 0 : 1;
} finally {
  server.kill();
  await once(server, 'close');
  rmSync(store, { recursive: true });
}
