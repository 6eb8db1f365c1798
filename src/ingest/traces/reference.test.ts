import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { hasReference, referencePath } from '../../../test/support/needs.ts';
import type { Span } from '../../core/span.ts';
import { modelCalls, totalUsage } from '../../core/usage.ts';
import { parseExact } from '../exact-json.ts';
import { byTrace } from '../inbox.ts';
import { decodeJson, decodeProtobuf } from '../otlp/decode.ts';
import { traceToRun } from './to-run.ts';

interface Expected {
  spans: number;
  span_records: number;
  error_spans: number;
  duration_ns: string;
  model_calls: number;
  models: string[];
  input_tokens: number;
  output_tokens: number;
  tool_calls: string[];
}

const isThere = hasReference('agents/otlp');
const file = (name: string): Buffer => readFileSync(referencePath('agents/otlp', name));
const files: Record<string, { traces: Record<string, Expected> }> = isThere
  ? JSON.parse(String(file('expected.json'))).files
  : {};

function fromLines(name: string): Span[] {
  const lines = String(file(`${name}.jsonl`))
    .trim()
    .split('\n');
  return lines.flatMap((line) => decodeJson(parseExact(line)).spans);
}

describe.skipIf(!isThere)('traces recorded from real frameworks', () => {
  it.each(Object.entries(files))('%s gives its calls, tools and tokens in both forms', (name, { traces }) => {
    const [json, binary] = [byTrace(fromLines(name)), byTrace(decodeProtobuf(file(`${name}.pb`)).spans)];
    expect([...json.keys()].sort()).toEqual(Object.keys(traces).sort());
    for (const [id, expected] of Object.entries(traces)) {
      const spans = json.get(id) ?? [];
      const { run } = traceToRun(spans);
      expect(traceToRun(binary.get(id) ?? []).run).toEqual(run);
      expect(traceToRun([...spans, ...spans].reverse()).run).toEqual(run);
      const calls = modelCalls(run.steps);
      const usage = totalUsage(run);
      // The reference has one name a call, and does not look for the answering version inside a raw response.
      const names = calls.map(({ answered, requested }) =>
        expected.models.find((it) => it === answered || it === requested),
      );
      expect([...new Set(names)]).toEqual(expected.models);
      expect(expected).toMatchObject({
        spans: run.steps.length,
        span_records: spans.length,
        error_spans: run.steps.filter(({ error }) => error).length,
        duration_ns: String(Math.round((run.durationMs ?? 0) * 1e6)),
        model_calls: calls.length,
        input_tokens: usage.inputTokens ?? 0,
        output_tokens: usage.outputTokens ?? 0,
        tool_calls: run.steps.filter(({ kind }) => kind === 'tool').map((step) => step.name),
      });
    }
  });

  it.each([
    ['google-adk', /15.*37/, '15 multiplied by 37 is 555.'],
    ['pydantic-ai', /weather like in Seattle/, 'The current weather in Seattle'],
    ['langchain-rag-openinference', /^what was meta's revenue in Q4 2023$/, '$40.1 billion'],
    ['openai-agents-openinference', /^What is 42 multiplied by 17/, 'The result of'],
    ['openai-agents-openllmetry', /^Look up the stock price/, '240'],
    ['crewai-openinference-a', /12345 plus 6789/, '19134'],
    ['adk-tempo-export', /^list all helm releases/, 'There are two Helm releases'],
    ['vercel-ai-multi-step', /^Provide a 3-day weather forecast/, 'New York'],
    ['any-agent-google', /^Find what year it is/, 'steps'],
  ])('%s holds one question and its answer', (name, question, answer) => {
    const { messages, output, captured } = traceToRun(fromLines(name)).run;
    expect(messages.filter(({ role }) => role !== 'system')).toEqual([
      { role: 'user', content: expect.stringMatching(question) },
      { role: 'assistant', content: output },
    ]);
    expect(output).toContain(answer);
    expect(captured.lost).toBeUndefined();
  });
});
