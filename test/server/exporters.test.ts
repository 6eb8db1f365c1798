import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { totalUsage } from '../../src/core/usage.ts';
import { traceRoutes } from '../../src/server/routes/traces.ts';
import { addToken } from '../../src/server/tokens.ts';
import { project } from '../support/project.ts';
import { hasPython, PYTHON } from '../support/python.ts';
import { serveParts } from '../support/serving.ts';
import { NEVER_MS, sealer } from './support.ts';

const CHAT = JSON.stringify({
  'gen_ai.operation.name': 'chat',
  'gen_ai.request.model': 'gpt-4o',
  'gen_ai.usage.input_tokens': 12,
  'gen_ai.usage.output_tokens': 5,
  'gen_ai.input.messages': JSON.stringify([{ role: 'user', parts: [{ type: 'text', content: 'Where is order 7?' }] }]),
  'gen_ai.output.messages': JSON.stringify([
    { role: 'assistant', parts: [{ type: 'text', content: 'On its way 🚚' }] },
  ]),
});
const TOOL = JSON.stringify({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': 'find_order' });

const node = (exporter) => `
  import { trace } from '@opentelemetry/api';
  import { OTLPTraceExporter } from '@opentelemetry/${exporter}';
  import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
  const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())] });
  provider.register();
  const tracer = trace.getTracer('shop');
  tracer.startActiveSpan('request', (root) => {
    tracer.startSpan('execute_tool', { attributes: ${TOOL} }).end();
    tracer.startSpan('chat', { attributes: ${CHAT} }).end();
    root.end();
  });
  await provider.shutdown();`;

const PYTHON_APP = `
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
tracer = provider.get_tracer("shop")
with tracer.start_as_current_span("request"):
    tracer.start_span("execute_tool", attributes=${TOOL}).end()
    tracer.start_span("chat", attributes=${CHAT}).end()
provider.shutdown()
`;

/** The exporter is set up by the standard variables alone, as the docs say. */
async function expectDelivery(file, text, program, compression) {
  const app = project({ [file]: text }, ['@opentelemetry']);
  const token = addToken(app.path('tokens'), 'shop', ['ingest']);
  const { url, store } = await serveParts([traceRoutes(NEVER_MS)], { tokens: app.path('tokens') });
  const env = {
    OTEL_EXPORTER_OTLP_ENDPOINT: url,
    OTEL_EXPORTER_OTLP_HEADERS: `Authorization=Bearer%20${token}`,
    OTEL_EXPORTER_OTLP_COMPRESSION: compression,
    OTEL_EXPORTER_OTLP_TIMEOUT: '60000',
  };
  expect((await promisify(execFile)(program, [file], { cwd: app.dir, env })).stderr).toBe('');
  await sealer(store).sealAll();
  const { run } = await store.findRun('latest');
  expect(run.output).toBe('On its way 🚚');
  expect(run.steps.filter(({ kind }) => kind === 'tool')).toMatchObject([{ name: 'find_order' }]);
  expect(totalUsage(run)).toMatchObject({ modelCalls: 1, inputTokens: 12, outputTokens: 5 });
}

test("Node's protobuf exporter delivers", () =>
  expectDelivery('app.mjs', node('exporter-trace-otlp-proto'), process.execPath, 'none'));

test("Node's JSON exporter delivers, gzipped", () =>
  expectDelivery('app.mjs', node('exporter-trace-otlp-http'), process.execPath, 'gzip'));

test.runIf(hasPython())("Python's exporter delivers, gzipped", () =>
  expectDelivery('app.py', PYTHON_APP, PYTHON, 'gzip'),
);
