import { join } from 'node:path';
import { propagation, ROOT_CONTEXT, trace } from '@opentelemetry/api';
import { OTLPTraceExporter } from '@opentelemetry/exporter-trace-otlp-proto';
import { BatchSpanProcessor, NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { describe, expect, it, onTestFinished } from 'vitest';
import { totalUsage } from '../../src/core/usage.ts';
import { agents, checks, runCase } from '../../src/index.ts';
import { pathOf } from '../../src/report/path.ts';
import { traceRoutes } from '../../src/server/routes/traces.ts';
import { caseRuns } from '../../src/suite/run-case.ts';
import { chatServer, hasChromium, SELECTORS } from '../agents/support.ts';
import { project } from '../support/project.ts';
import { hasPython, PYTHON } from '../support/python.ts';
import { completion, serve } from '../support/server.ts';
import { eventually, serveParts } from '../support/serving.ts';

// This installs the W3C propagator.
new NodeTracerProvider().register();
const outcomesOn = (run, ...asked) => asked.map((check) => check.evaluate(run).outcome);
const tool = (name) => ({ 'gen_ai.operation.name': 'execute_tool', 'gen_ai.tool.name': name });
const MODEL = {
  ...{ 'gen_ai.operation.name': 'chat', 'gen_ai.request.model': 'gpt-4o' },
  ...{ 'gen_ai.usage.input_tokens': 1000, 'gen_ai.usage.output_tokens': 100 },
};

/** An agent with the real SDK. It calls a model and then each tool that the message names, 10 ms apart by its clock. */
async function tracedAgent(collector, { skewMs = 0, endRoot = (end) => end() } = {}) {
  const exporter = new OTLPTraceExporter({ url: `${collector}/v1/traces` });
  const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] });
  onTestFinished(() => provider.shutdown());
  const tracer = provider.getTracer('agent');
  return serve(async ({ headers, body }) => {
    let time = Date.now() + skewMs;
    const tick = () => {
      time += 10;
      return new Date(time);
    };
    const root = tracer.startSpan('POST /chat', { startTime: tick() }, propagation.extract(ROOT_CONTEXT, headers));
    for (const attributes of [MODEL, ...body.messages.at(-1).content.split(' ').map(tool)])
      tracer.startSpan('call', { attributes, startTime: tick() }, trace.setSpan(ROOT_CONTEXT, root)).end(tick());
    await provider.forceFlush();
    await endRoot(() => {
      root.end(tick());
      return provider.forceFlush();
    });
    return completion('Done');
  });
}

/** The agent must know the port before the run opens it. */
async function freePort() {
  const { url, stop } = await serve(() => ({}));
  stop();
  return { collector: url, port: Number(new URL(url).port) };
}

describe('spans from an HTTP agent', () => {
  it('join the turn that caused them, in each of two trials, whatever its clock says', async () => {
    const { collector, port } = await freePort();
    const { url } = await tracedAgent(collector, { skewMs: -3_600_000 });
    const agent = agents.http({ url, traces: { port } });
    const turns = ['check pay', checks.neverCalled('notify'), 'notify'];
    const [run, other] = await Promise.all([runCase(agent, { turns }), runCase(agent, 'pay check')]);
    expect(pathOf(run)).toBe(
      'http agent → POST /chat → model → check → pay → http agent → POST /chat → model → notify',
    );
    expect(caseRuns.get(run).own).toMatchObject([{ outcome: 'pass', at: 2 }]);
    const guarded = checks.succeededBefore('check', 'pay');
    expect(outcomesOn(run, guarded, checks.neverCalled('refund'), checks.maxTokens(2200))).toEqual([
      'pass',
      'pass',
      'pass',
    ]);
    expect(outcomesOn(other, guarded)).toEqual(['fail']);
    const notify = run.steps.find(({ name }) => name === 'notify');
    const turn = run.steps[run.steps[notify.parent].parent];
    expect([turn.kind, turn.input.message, notify.after]).toEqual(['remote', 'notify', 3]);
    expect(notify.start - turn.start).toBeGreaterThan(0);
    expect(notify.start - turn.start).toBeLessThan(1_000_000);
  });

  it('pitfall 27: a late root is waited for, and missing spans make checks inconclusive and say which', async () => {
    const { collector, port } = await freePort();
    const runWith = async (agent, waitMs) =>
      runCase(agents.http({ url: (await agent).url, traces: { port, waitMs } }), 'pay');
    const [late, partial, silent] = await Promise.all([
      runWith(tracedAgent(collector, { endRoot: (end) => void setTimeout(end, 600) }), 60_000),
      runWith(tracedAgent(collector, { endRoot: () => undefined }), 300),
      runWith(
        serve(() => 'Done'),
        300,
      ),
    ]);
    const never = (run) => checks.neverCalled('refund').evaluate(run);
    expect(never(late).outcome).toBe('pass');
    expect(never(partial)).toMatchObject({
      outcome: 'inconclusive',
      reason: expect.stringContaining('only part of its spans for turn 1'),
    });
    expect(never(silent)).toMatchObject({
      outcome: 'inconclusive',
      reason: expect.stringContaining('no spans for turn 1'),
    });
    expect(outcomesOn(partial, checks.neverCalled('pay'), checks.maxTokens(5000))).toEqual(['fail', 'inconclusive']);
  });

  it('the wait is not latency', async () => {
    const { url } = await serve(() => 'Done');
    const agent = agents.http({ url, traces: { port: (await freePort()).port, waitMs: 500 } });
    const began = performance.now();
    const run = await runCase(agent, 'pay');
    expect(run.durationMs).toBeLessThanOrEqual(performance.now() - began - 500);
  });

  it("come through a server on the same store, and an endpoint's own total is not added to them", async () => {
    const server = await serveParts([traceRoutes(1)]);
    const { url } = await tracedAgent(server.url);
    const agent = agents.openai({ url, model: 'support', traces: true });
    const run = await runCase(agent, { input: 'pay', store: server.store.location });
    expect(pathOf(run)).toBe('openai agent → POST /chat → model → pay');
    expect(totalUsage(run)).toMatchObject({ modelCalls: 1, inputTokens: 1000, partial: false });
    expect(await server.store.inbox.size()).toBe(0);
    expect((await runCase(agent, 'pay')).ending.reason).toContain('Give traces a port');
  });

  it.runIf(hasChromium)("join a page's turn, by the traceparent on its request", async () => {
    const { collector, port } = await freePort();
    const [page, backEnd] = await Promise.all([chatServer(), tracedAgent(collector)]);
    const running = runCase(agents.browser({ url: page.url, ...SELECTORS, traces: { port, waitMs: 60_000 } }), 'pay');
    const { headers, body } = await eventually(() => page.turns()[0]);
    await fetch(backEnd.url, {
      method: 'POST',
      headers: { traceparent: headers.traceparent },
      body: JSON.stringify(body),
    });
    expect(pathOf(await running)).toBe('browser agent → POST /chat → model → pay');
  });

  it('bad options are refused', () => {
    const url = 'http://127.0.0.1:1';
    expect(() => agents.http({ url, traces: 4318 })).toThrow('http.traces must be true, or options such as');
    expect(() => agents.http({ url, traces: { prot: 1 } })).toThrow('Did you mean "port"?');
    expect(() => agents.command({ run: 'a', proxy: { A: `${url}?key=1` } })).toThrow('command.proxy.A must have no');
    expect(() => agents.command({ run: 'a', proxy: { A: url }, env: { A: '' } })).toThrow('is set by command.proxy');
  });
});

it.runIf(hasPython())(
  'a Python command that traces, reports and uses the proxy has each call once, also in a replay',
  async () => {
    const selection = { id: 'c1', type: 'function', function: { name: 'find_order', arguments: '{"id":7}' } };
    const model = await serve(() => completion(null, { tool_calls: [selection] }));
    const run = [PYTHON, join(import.meta.dirname, 'fixtures/traced_agent.py')];
    const work = project({
      'suite.yaml': JSON.stringify({
        name: 'traced',
        agent: { command: { run, traces: { waitMs: 60_000 }, proxy: { MODEL_URL: model.url } } },
        cases: [{ id: 'two', turns: ['One', 'Two'] }],
        checks: [{ calledTool: ['find_order', { times: 2 }] }, { neverCalled: 'refund' }, { maxTokens: 2200 }],
      }),
    });
    expect(await work.inquest('run suite.yaml')).toMatchObject({ code: 0 });
    const [shown, replayed] = await Promise.all([work.json('show latest'), work.json('replay latest')]);
    const turn = ['command', 'turn', 'gpt-4o', 'find_order', 'notify'];
    expect(shown.steps.map(({ name }) => name).sort()).toEqual([...turn, ...turn].sort());
    expect(shown.steps.find(({ kind }) => kind === 'tool')).toMatchObject({
      input: { id: 7 },
      output: 'shipped',
      via: 'trace',
    });
    expect(shown.usage).toMatchObject({ modelCalls: 2, inputTokens: 2000 });
    expect(replayed).toMatchObject({ reproduced: true, outcome: 'pass' });
    expect(model.requests).toHaveLength(2);
  },
);
