import { expect, test } from 'vitest';
import { tableFromRows } from '../../tables/rows.ts';
import { auditFidelity } from './audit.ts';

type Row = (row: number) => object;

function drawn(real: Row, synthetic: Row = real, { rows = 200, keep = [] as string[] } = {}) {
  const table = (rowAt: Row) =>
    tableFromRows(
      Array.from({ length: rows }, (_, row) => rowAt(row)),
      'rows',
    );
  return auditFidelity({ real: table(real), synthetic: table(synthetic) }, { keep }).drawn;
}

test('bins have round edges that give no extreme value away, and hold every value', () => {
  const { pay } = drawn(
    (row) => ({ pay: row === 7 ? 9_876_543 : 1003.17 + row * 5 }),
    (row) => ({ pay: row < 50 ? -4 : 1510.5 }),
  );
  expect(pay?.edges).toEqual([1000, 1100, 1200, 1300, 1400, 1500, 1600, 1700, 1800, 1900, 2000]);
  expect(pay?.real).toEqual([0, 0.095, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.005]);
  expect(pay?.synthetic).toEqual([0.25, 0, 0, 0, 0, 0, 0.75, 0, 0, 0, 0, 0]);
  expect(pay?.spike).toBeUndefined();
});

test('a smeared spike shows, a side without values is null, and dates are cut at whole days', () => {
  const born = (row: number): string => new Date(Date.UTC(2020, 0, 1 + row)).toISOString().slice(0, 10);
  const found = drawn(
    (row) => ({ gain: row % 10 ? 0 : row * 100, lost: row / 3, born: born(row) }),
    (row) => ({ gain: row % 2 ? 0 : 3, lost: null, born: born(row) }),
  );
  expect(found.gain?.spike).toEqual({ value: 0, real: 0.905, synthetic: 0.5 });
  expect(found.lost?.synthetic).toBeNull();
  expect(new Set(found.born?.edges?.map((edge) => edge % 86_400_000))).toEqual(new Set([0]));
});

test('rare labels, identities and secrets stay out, even with --keep', () => {
  const key = `sk-ant-api03-${'aB3x'.repeat(12)}`;
  const person: Row = (row) => ({
    illness: row < 9 ? 'kuru' : row < 30 ? 'ann@example.com' : row < 45 ? key : row < 100 ? 'flu' : 'none',
    email: `p${row}@example.com`,
    surname: row % 2 ? 'Okafor' : 'Lindqvist',
  });
  const found = drawn(person, person, { keep: ['surname'] });
  expect(found.illness).toMatchObject({ labels: ['none', 'flu', null, null], real: [0.5, 0.275, 0.105, 0.075, 0.045] });
  expect(found.surname?.labels).toEqual([null, null]);
  expect(Object.keys(found)).toEqual(['illness', 'surname']);
  expect(drawn((row) => ({ pay: row * 1.5, city: `c${row % 3}` }), undefined, { rows: 19 })).toEqual({});
});

test('a finding quotes no label that is rare, looks like an id, or is of a kept column of names', () => {
  const table = (length: number, rowAt: Row) =>
    tableFromRows(
      Array.from({ length }, (_, row) => rowAt(row)),
      'rows',
    );
  const real = table(200, (row) => ({
    illness: row < 8 ? 'kuru' : ['flu', 'cold'][row % 2],
    payer: row < 60 ? 'ann@example.com' : ['state', 'self'][row % 2],
    last_name: ['Quux', 'Zorn'][row % 2],
    ward: ['east', 'west'][row % 2],
  }));
  const synthetic = table(3000, (row) => ({
    illness: ['flu', 'cold'][row % 2],
    payer: ['state', 'self'][row % 2],
    last_name: 'Zorn',
    ward: 'west',
  }));
  const { report } = auditFidelity({ real, synthetic }, { keep: ['last_name', 'payer'] });
  const said = report.findings.map(({ message }) => message).join('\n');
  for (const column of ['illness', 'payer', 'last_name'])
    expect(said).toContain(`${column}\` never holds 1 withheld label`);
  expect(said).toContain('never holds "east"');
  expect(JSON.stringify(report)).not.toMatch(/kuru|ann@|Quux|Zorn/);
});
