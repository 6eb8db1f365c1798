import { expect, test } from 'vitest';
import { aRun, modelStep } from '../../../test/support/runs.ts';
import { noInventedFigures } from './index.ts';

const found = (output, fields, options) => noInventedFigures(options).evaluate(aRun({ output, ...fields }), {});
const tool = (output) => ({ steps: [{ kind: 'tool', input: { guess: 99 }, output }] });

test.each([
  ['It is $1,200.50.', { total: 1200.5 }, 'pass'],
  ['Das macht 1.200,50 €', '1,200.5', 'pass'],
  ['CHF 1’200.50', 1200.5, 'pass'],
  ['1. Pay 5\n2) Wait\n**3.** Go\n### Step 4: Rest', 5, 'pass'],
  ['May 5, 2024 at 3:30 PM', '2024-05-05T15:30:00', 'pass'],
  ['15% off flight HAT136', 0.15, 'pass'],
  ['100 or 200', '[100,200]', 'pass'],
  ['100,200', '[100,200]', 'fail'],
  ['It is 10', 100, 'fail'],
  ['It is 200.50', '1,200.50', 'fail'],
  ['42.', 7, 'fail'],
  ['USD42', 7, 'fail'],
  ['It is 99', 7, 'fail'],
  ['9007199254740993', '9007199254740992', 'fail'],
  ['It is 8', { $inquest: 'unrecorded', value: 'withheld' }, 'inconclusive'],
])('%j after the result %j is a %s', (reply, output, outcome) => {
  expect(found(reply, tool(output)).outcome).toBe(outcome);
});

test('users, rows, retrievals and instructions are sources; the agent itself and later messages are not', () => {
  const output = '11 12 13 14 15 16 17 18';
  const said = [
    ['user', '11'],
    ['assistant', '16'],
    ['assistant', output],
    ['user', '17'],
  ];
  const fields = {
    messages: said.map(([role, content]) => ({ role, content })),
    vars: { answer: 18 },
    steps: [
      { kind: 'query', query: { result: { count: 1, rows: [{ n: 12 }] } } },
      { kind: 'retrieval', output: ['within 13 days'] },
      modelStep(1, 1, { input: { body: { max_tokens: 16, messages: [{ role: 'system', content: 'Up to 14.' }] } } }),
    ],
  };
  expect(found(output, fields, { allow: [15] })).toEqual({
    outcome: 'fail',
    blame: { message: 2 },
    reason: 'no tool, retrieval, row or user gave "16", "17", "18"',
  });
  expect(found('5', { captured: { tools: false } }).outcome).toBe('inconclusive');
});
