import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { aTrace } from '../../../test/support/langfuse.ts';
import { hasReference, referencePath } from '../../../test/support/needs.ts';
import { project } from '../../../test/support/project.ts';
import { outcomeOf } from '../../core/score.ts';
import { totalUsage } from '../../core/usage.ts';
import { readRuns } from '../index.ts';
import { promptIn, replyIn } from './messages.ts';
import { runOfTrace } from './spans.ts';
import { usageIn } from './usage.ts';

async function read(path) {
  const runs = [];
  for await (const each of readRuns(path)) runs.push(each);
  return runs;
}

const readText = (text) => read(project({ 'export.json': text }).path('export.json'));
const lines = (rows) => rows.map((row) => JSON.stringify(row)).join('\n');
const snake = (row) =>
  Object.fromEntries(Object.entries(row).map(([key, value]) => [key.replace(/[A-Z]/g, '_$&').toLowerCase(), value]));
const toolsOf = ({ steps }) => steps.filter(({ kind }) => kind === 'tool').map(({ name }) => name);

const { observations, scores, ...head } = aTrace(1);
const asText = (row) => ({ ...row, input: JSON.stringify(row.input), output: JSON.stringify(row.output) });

test.each([
  ['a download', JSON.stringify({ trace: { ...head, scores }, observations: observations.map(asText) }, null, 2)],
  ['a download without a trace', JSON.stringify({ scores, observations })],
  ["the API's trace", JSON.stringify(aTrace(1))],
  ['a list of traces', JSON.stringify([aTrace(1)])],
  ['a trace, with its scores after it', lines([aTrace(1, { scores: [] }), ...scores])],
  [
    'pages of the API',
    lines([
      { data: observations, meta: {} },
      { data: [], meta: {} },
      { data: scores, meta: {} },
    ]),
  ],
  ['rows in any order', lines([...scores, ...observations.toReversed(), head])],
  ['rows from blob storage', lines([...observations, ...scores].map(snake)).replace(/(\d)T([\d:.]+)Z/g, '$1 $2000')],
])('%s gives the same run', async (_, text) => {
  const [{ format, run, scores }, ...others] = await readText(text);
  expect([format, others, run.case, run.durationMs]).toEqual(['langfuse', [], head.id, 900]);
  expect(run.messages.map(({ content }) => content)).toEqual(['Where is order 1?', 'It has shipped.']);
  expect(run.steps[1]).toMatchObject({
    kind: 'tool',
    name: 'find_order',
    input: { id: 1 },
    output: { status: 'shipped' },
  });
  expect(totalUsage(run)).toMatchObject({ modelCalls: 1, inputTokens: 100, outputTokens: 5, cost: 0.5 });
  expect(scores).toMatchObject([{ check: 'helpful', outcome: 'inconclusive', value: 0.9 }]);
});

test('a trace without its observations has a conversation, and says nothing of tools', async () => {
  const [{ run }] = await readText(JSON.stringify([{ ...head, input: 'Hello', output: 'Hi', observations: ['o1'] }]));
  expect(run).toMatchObject({
    messages: [{ content: 'Hello' }, { content: 'Hi' }],
    captured: { tools: false, models: false },
  });
});

test('only a verdict decides, and a failure is not hidden by a namesake', async () => {
  const given = [
    { name: 'toxic', dataType: 'BOOLEAN', value: 1, stringValue: 'True' },
    { name: 'tone', dataType: 'CATEGORICAL', value: 0, stringValue: 'curt' },
    { name: 'review', dataType: 'CATEGORICAL', value: 'fail', observationId: 'answer-1' },
    { name: 'review', dataType: 'CATEGORICAL', value: 'pass', observationId: 'root-1' },
  ].map((score, at) => ({ ...score, id: `s${at}`, timestamp: `2026-01-06T11:0${at}:00Z` }));
  const [{ scores }] = await readText(JSON.stringify(aTrace(1, { scores: given })));
  expect(scores.map(({ check, outcome, value }) => [check, outcome, value])).toEqual([
    ['toxic', 'inconclusive', 1],
    ['tone', 'inconclusive', undefined],
    ['review', 'fail', undefined],
    ['review #2', 'pass', undefined],
  ]);
  expect(outcomeOf(scores)).toBe('fail');
});

test('a correction or a note that happens to read as a verdict is none', () => {
  const scores = ['CORRECTION', 'TEXT', 'CATEGORICAL'].map((name) => ({ name, dataType: name, value: 'correct' }));
  const outcomes = runOfTrace(aTrace(1, { scores })).scores.map(({ check, outcome }) => [check, outcome]);
  expect(Object.fromEntries(outcomes)).toEqual({
    CORRECTION: 'inconclusive',
    TEXT: 'inconclusive',
    CATEGORICAL: 'pass',
  });
});

test('an observation at level ERROR is a step that failed', async () => {
  const failed = observations.with(1, { ...observations[1], level: 'ERROR', statusMessage: 'No such order' });
  const [{ run }] = await readText(lines(failed));
  expect(JSON.stringify(run.steps[1].error)).toContain('No such order');
});

test.each([
  ['that only frames the request', {}, 'span'],
  ['that holds the tool which it selected', { model: 'gpt-4o', usageDetails: { input: 1, output: 1 } }, 'model'],
])('a root generation %s leaves no gap, and one call', async (_, fields, kind) => {
  const root = { ...observations[0], type: 'GENERATION', ...fields };
  const [{ run }] = await readText(lines([root, ...observations.slice(1, kind === 'span' ? 3 : 2)]));
  expect([run.steps[0].kind, totalUsage(run).modelCalls, run.captured.gaps]).toEqual([kind, 1, undefined]);
});

test("a missing parent is a gap, unless the SDK marked the span as the application's root", async () => {
  const gapsWith = async (isRootObservation) => {
    const rows = observations.with(0, { ...observations[0], parentObservationId: 'gateway', isRootObservation });
    return (await readText(lines(rows)))[0].run.captured.gaps;
  };
  expect([await gapsWith(false), await gapsWith(true)]).toEqual([
    [expect.stringContaining('lacks the parent')],
    undefined,
  ]);
});

test('a bad record is named by its place', async () => {
  await expect(readText(lines([observations[0], { ...observations[1], startTime: 'noon' }]))).rejects.toThrow(
    /line 2, at startTime: expected a time/,
  );
  await expect(readText(lines([observations[0], { hello: 1 }]))).rejects.toThrow('line 2: this is no trace');
  await expect(readText(lines(scores))).rejects.toThrow('scores alone');
});

test.each([
  { input: 200, input_cached_tokens: 800, output: 30, output_reasoning_tokens: 20 },
  { input: 200, input_cache_read: 800, output: 30, output_reasoning: 20, total: 1050 },
  { input: 1000, input_cache_read: 800, output: 50, output_reasoning: 20, total: 1050 },
  { input: 1000, 'prompt_details.cache_read': 800, output: 50, 'completion_details.reasoning': 20, total: 1050 },
  { input_tokens: 200, cache_read_input_tokens: 800, output_tokens: 50 },
  { prompt_tokens: 1000, completion_tokens: 50, prompt_tokens_details: { cached_tokens: 800 } },
  { input_tokens: 1000, output_tokens: 50, input_tokens_details: { cached_tokens: 800 } },
])('pitfalls 33 and 34: each token of %j counts once', (details) => {
  expect(usageIn(details)).toMatchObject({ freshInput: 200, cacheRead: 800, output: 50, raw: details });
});

test('a missing count is unknown, but an embedding has no output', () => {
  expect([usageIn({ total: 9 }), usageIn({ input: 9 }), usageIn({ input: 9 }, true).output]).toEqual([
    undefined,
    undefined,
    0,
  ]);
});

test("a generation's input and output are read in the shapes that frameworks leave", () => {
  const asked = [
    { role: 'system', content: 'Be brief' },
    { role: 'user', content: 'Hi' },
  ];
  const definition = { role: 'tool', content: { type: 'function', function: { name: 'find' } } };
  const gemini = { config: { system_instruction: 'Be brief' }, contents: [{ role: 'user', parts: [{ text: 'Hi' }] }] };
  for (const input of [
    'system: Be brief\nuser: Hi',
    { system: 'Be brief', prompt: 'Hi' },
    [...asked, definition],
    gemini,
  ])
    expect(promptIn(input)).toEqual(asked);
  const calls = [{ id: 'c1', type: 'function', function: { name: 'find', arguments: '{"id":7}' } }];
  for (const output of [
    { role: 'assistant', content: '', additional_kwargs: { tool_calls: calls } },
    [{ role: 'assistant', content: JSON.stringify(calls) }],
    [{ toolCallId: 'c1', toolName: 'find', input: '{"id":7}' }],
    { candidates: [{ content: { role: 'model', parts: [{ function_call: { name: 'find', args: { id: 7 } } }] } }] },
  ])
    expect(replyIn(output)).toMatchObject([{ content: '', calls: [{ name: 'find', arguments: { id: 7 } }] }]);
  expect(replyIn({ content: 'x', score: 2 })).toEqual([{ role: 'assistant', content: '{"content":"x","score":2}' }]);
});

describe.runIf(hasReference('agents/langfuse-exports'))('real exports', () => {
  const folder = referencePath('agents/langfuse-exports');
  // Model calls, input tokens, output tokens, tools, and words of the first question.
  const EXPECTED = {
    'agent-prism-1': [1, 1115, 101, [], "what's your name"],
    'agno-2025-06-11': [2, 826, 245, ['duckduckgo_search'], 'What is currently trending'],
    'autogen-2025-06-06': [1, 41, 3, [], "Say 'Hello World!'"],
    'claude-agent-2025-12-22': [
      4,
      34,
      232,
      ['mcp__weather__get_weather', 'mcp__weather__get_weather'],
      "What's the weather",
    ],
    'csharp-agent-with-gemini-2026-03-09': [3, 8047, 414, ['get_custom_report', 'final_result'], 'What are my month'],
    'google-adk-2025-08-28': [2, 67, 9, ['say_hello'], 'hi'],
    'google-gemini-2025-08-01': [1, 6, 2055, [], 'What is Langfuse?'],
    'koog-2025-08-26': [2, 215, 125, ['ByeTool', 'HelloTool'], 'Greet and say goodbye'],
    'langgraph-python-2025-08-22': [2, 168, 66, ['Web-Search'], 'Search the web'],
    'llamaindex-2025-06-05': [1, 13, 81, [], 'What is Langfuse?'],
    'openai-agents-2025-09-30': [2, 140, 44, ['get_weather'], "What's the weather in Tokyo?"],
    'pydantic-ai-tools-2025-12-04': [
      4,
      1315,
      209,
      ['get_pun_suggestion', 'get_dad_joke_suggestion', 'get_one_liner_suggestion'],
      'programming',
    ],
    'pydantic-ai-with-gemini-2025-12-24': [1, 40, 159, [], 'what is 1+1?'],
    'vercel-aisdk-2025-11-17': [1, 62, 85, ['getWeather'], 'What is the weather like'],
  };

  test('every file is covered', () => {
    expect(readdirSync(folder).sort()).toEqual(
      [...Object.keys(EXPECTED), 'expected'].map((name) => `${name}.json`).sort(),
    );
  });

  test.each(Object.entries(EXPECTED))('%s', async (name, [modelCalls, inputTokens, outputTokens, tools, question]) => {
    const [{ run, scores }] = await read(`${folder}/${name}.json`);
    const recorded = JSON.parse(readFileSync(`${folder}/expected.json`, 'utf8')).files[`${name}.json`];
    expect(totalUsage(run)).toMatchObject({ modelCalls, inputTokens, outputTokens });
    expect(toolsOf(run).sort()).toEqual(tools.toSorted());
    expect(run.steps).toHaveLength(recorded.observations);
    expect(scores.map(({ check, value }) => [check, value]).sort()).toEqual(recorded.scores.sort());
    expect(run.messages.some(({ role, content }) => role === 'user' && content.startsWith(question))).toBe(true);
    expect(run.messages.filter(({ content }) => /"(role|parts|toolCallId|run_response)"/.test(content))).toEqual([]);
  });
});
