import { expect, test } from 'vitest';
import { judge, tallyOf } from '../../test/support/results.ts';
import { DEFAULTS } from '../audits/fairness/settings.ts';
import { audit, people } from '../audits/fairness/test-samples.ts';
import { spentDocument, summaryText } from './experiment-view.ts';
import { fairnessView } from './fairness-view.ts';

test('a pass beside failed runs says why it is one', () => {
  const text = (a, gate) => summaryText(judge(tallyOf({ a }), gate)).join('\n');
  expect(text('pppf', { passRate: 0.5 })).toMatch(/^PASS.*\n {2}1 run did not pass, but the gate's floors are met/);
  expect(text('pppp', { passRate: 0.5 })).not.toContain('did not pass');
  expect(text('xxxx')).toContain('unknown: no run passed or failed');
});

test('a cost that is unknown is null, and one that lacks calls says so', () => {
  const spent = (cost, unpriced) => spentDocument({ calls: 2, cached: 0, cost, unpriced });
  expect(spent(0, 2)).toMatchObject({ modelCalls: 2, cost: null, costPartial: false });
  expect(spent(0.5, 1)).toMatchObject({ cost: 0.5, costPartial: true });
  expect(spent(0, 0)).toMatchObject({ cost: 0, costPartial: false });
});

test('a group that is near the reference but fails against another names that one', () => {
  const result = audit([
    people({ g: 'middle' }, 500, 1000),
    people({ g: 'low' }, 135, 300),
    people({ g: 'high' }, 240, 300),
  ]);
  const [table] = fairnessView('loans', result, { ...DEFAULTS, decision: 'approved', group: ['g'] }, []).tables;
  expect(table.title).toContain('with middle as the reference');
  expect(table.rows.find(([name]) => name === 'low').slice(-3)).toEqual([
    '0.900',
    expect.stringMatching(/^0\.1/),
    'fail against high',
  ]);
});
