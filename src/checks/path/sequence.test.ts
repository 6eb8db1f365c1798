import fc from 'fast-check';
import { expect, test } from 'vitest';
import { holds } from '../../../test/support/property.ts';
import { aRun } from '../../../test/support/runs.ts';
import { checks, match } from '../../index.ts';

const { anyOrder, inOrder } = match;
const call = (name, input = {}) => ({ kind: 'tool', name, input });
const found = (path, steps, options) =>
  checks.sequence(path, options).evaluate(aRun({ steps: steps.map((step) => (step.kind ? step : call(step))) }), {});
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));

test('pitfall 23: one expectation mixes ordered and unordered groups of tools, spans and handoffs', () => {
  const path = [match.span('login'), anyOrder('balance', 'limits'), match.handoff('payments'), 'pay'];
  const [login, payments] = [
    { kind: 'span', name: 'login' },
    { kind: 'handoff', name: 'payments' },
  ];
  expect(found(path, [login, 'limits', 'balance', payments, 'pay'], { exact: true }).outcome).toBe('pass');
  expect(found(path, [login, 'balance', 'limits', payments, 'pay'], { exact: true }).outcome).toBe('pass');
  expect(found(path, ['limits', 'login', 'balance', payments, 'pay']).outcome).toBe('fail');
  expect(found(path, [login, 'balance', payments, 'pay', 'limits'])).toEqual({
    outcome: 'fail',
    value: 0.8,
    blame: { step: 4 },
    reason: '4 of 5 expected steps matched; out of order: "limits"; extra: limits({})',
  });
});

test('pitfall 24: steps match one to one, extras are reported, and the value stays within 0 to 1', () => {
  const thrice = many(3, () => 'search');
  const reason = '1 of 1 expected step matched; extra: search({}), search({})';
  expect(found(['search'], thrice)).toEqual({ outcome: 'pass', value: 1, reason });
  expect(found(['search'], thrice, { exact: true })).toEqual({
    blame: { step: 1 },
    outcome: 'fail',
    value: 1 / 3,
    reason,
  });
  expect(found(['search', 'search'], thrice.slice(1), { exact: true })).toMatchObject({ outcome: 'pass', value: 1 });
  expect(found([anyOrder('search', 'search')], ['search'])).toMatchObject({ outcome: 'fail', value: 0.5 });
  const gets = [anyOrder('get', match.tool('get', { args: { id: 1 } }))];
  expect(found(gets, [call('get', { id: 1 }), call('get', { id: 2 })], { exact: true }).outcome).toBe('pass');
});

// A leaf is the values that it accepts; `ways` tries every assignment.
const { tree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 3 },
    fc.subarray([0, 1, 2], { minLength: 1, maxLength: 2 }),
    fc.record({ ordered: fc.boolean(), parts: fc.array(tie('tree'), { minLength: 2, maxLength: 3 }) }),
    fc.record({ ordered: fc.boolean(), parts: fc.array(tie('tree'), { minLength: 2, maxLength: 2 }) }),
  ),
}));
const size = (node) => (node.parts ? node.parts.reduce((sum, part) => sum + size(part), 0) : 1);
const patternOf = (node) =>
  node.parts
    ? (node.ordered ? inOrder : anyOrder)(...node.parts.map(patternOf))
    : match.tool('t', { args: (value) => node.includes(value) });
function ways(node, values) {
  if (!node.parts) return values.flatMap((value, at) => (node.includes(value) ? [[at]] : []));
  const apart = (before, next) =>
    node.ordered ? Math.max(...before) < Math.min(...next) : !next.some((at) => before.includes(at));
  return node.parts
    .map((part) => ways(part, values))
    .reduce((all, nexts) =>
      all.flatMap((way) => nexts.filter((next) => apart(way, next)).map((next) => [...way, ...next])),
    );
}

test('nested groups agree with trying every assignment', () => {
  const small = tree.filter((node) => size(node) > 2 && size(node) <= 6);
  const property = fc.property(small, fc.array(fc.nat(2), { minLength: 3, maxLength: 8 }), (node, values) => {
    const { outcome, value } = found(
      [patternOf(node)],
      values.map((each) => call('t', each)),
    );
    const fits = ways(node, values).length > 0;
    expect([outcome, value === 1]).toEqual([fits ? 'pass' : 'fail', fits]);
  });
  holds(property, 2000);
});

test('hundreds of steps are decided, whether they fit or not', () => {
  const steps = many(400, (id) => call(id % 2 ? 'put' : 'get', { id }));
  const upTo = (limit) => match.tool('get', { args: { id: (id) => id <= limit } });
  for (const path of [
    many(400, (id) => (id % 2 ? 'put' : 'get')),
    [anyOrder(...many(200, (at) => upTo(398 - 2 * at)), ...many(200, () => 'put'))],
    [anyOrder(...many(100, () => 'get')), anyOrder(...many(100, () => 'get'), 'put')],
    many(200, () => anyOrder('put', 'get')),
    [anyOrder(...many(200, () => inOrder('get', 'put')))],
  ]) {
    expect([found(path, steps).outcome, found(path, steps.slice(1)).outcome]).toEqual(['pass', 'fail']);
  }
});

test('a search that runs out of budget is inconclusive, never a failure', () => {
  const word = (number) => [...number.toString(2).padStart(8, '0')];
  const words = many(30, (index) => word(index * 7 + 3));
  const { outcome, reason } = found(
    [anyOrder(...words.map((letters) => inOrder(...letters)))],
    words.toReversed().flat(),
  );
  expect([outcome, reason]).toEqual(['inconclusive', expect.stringContaining('too many ways')]);
});
