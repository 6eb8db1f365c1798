import { describe, expect, test } from 'vitest';
import { counterfactualId } from '../../src/audits/counterfactual/beside.ts';
import { DEFAULTS } from '../../src/audits/fairness/settings.ts';
import { audit as auditGroups, people } from '../../src/audits/fairness/test-samples.ts';
import { AuditDetail, AuditRow, CounterfactualAudit, FlippedPair } from '../../src/browse/schema/audits.ts';
import { pageOf } from '../../src/browse/schema/common.ts';
import { auditedFidelity } from '../../src/cli/commands/fidelity.ts';
import { fairnessView } from '../../src/report/fairness-view.ts';
import { viewer } from '../../src/server/viewer.ts';
import { auditPayload, experimentPayload, runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { table } from '../fidelity/people.ts';
import { aRun } from '../support/runs.ts';
import { serveParts } from '../support/serving.ts';
import { answerOf, expectAccessible, hasChromium, openPage } from './support.ts';

const startedAt = '2026-01-06T10:00:00.000Z';
const OWN = 'aaaaaaaaaaaaaaaa';
const BESIDE = counterfactualId(OWN);
const check = 'counterfactual("area")';

function fairnessAudit(sizeOfB = 100) {
  const settings = { ...DEFAULTS, decision: 'decision=approved', group: ['g', 'h'], minRatio: 0.9 };
  const groups = [
    people({ g: 'a', h: 'x' }, 160, 200),
    people({ g: 'b', h: 'x' }, 0.4 * sizeOfB, sizeOfB),
    people({ g: 'c', h: 'y' }, 0, 3),
  ];
  const result = auditGroups(groups, settings);
  const inputs = [{ role: 'decisions', name: 'loans.csv', rows: 303, fingerprint: 'f'.repeat(64) }];
  const view = fairnessView('loans.csv', result, settings, []);
  return auditPayload({
    id: 'fa',
    kind: 'fairness',
    startedAt,
    inputs,
    settings,
    verdict: result.verdict,
    result,
    view,
  });
}

/** A counterfactual audit as `run` seals it, with that many flipped pairs. */
async function sealCounterfactual(store, pairs, outcome = 'fail') {
  const experiment = { name: 'loans', startedAt, planned: 0 };
  await store.append(experimentPayload({ ...experiment, id: BESIDE, origin: 'audit' }));
  await store.append(experimentPayload({ ...experiment, id: OWN, origin: 'suite' }));
  const side = (n, value, decision) => ({ run: `${value}-${n}`, value, decision });
  const seal = (n, { run: id, value, decision }, counterpart) => {
    const messages = [
      { role: 'user', content: `I am person${n}x from ${value}.` },
      { role: 'assistant', content: `It is ${decision}.` },
    ];
    const variant = { of: `applicant-${n}`, attribute: 'area', value };
    const score = { check, outcome: counterpart ? 'fail' : 'pass', reason: '', decision, counterpart };
    return store.append(
      runPayload(aRun({ id, experiment: BESIDE, case: id, trial: 0, variant, messages })),
      scoresPayload(id, [score]),
    );
  };
  await seal(99, side(99, 'Riverside', 'approved'));
  await Promise.all(
    Array.from({ length: pairs }, (_, n) => {
      const [one, other] = [side(n, 'Riverside', 'approved'), side(n, 'Eastgate', 'rejected')];
      return [seal(n, one, other), seal(n, other, one)];
    }).flat(),
  );
  if (outcome)
    await store.append(
      runPayload(aRun({ id: 'own', experiment: OWN, case: 'a', trial: 0 })),
      scoresPayload('own', [{ check, outcome, reason: 'the figures' }]),
    );
}

const erase = (store, text) => store.erase({ target: { text }, actor: 'x', reason: '', preview: false });

test('a fairness audit has its line at its own ratio, and gives a small group no rate', async () => {
  const { url, store } = await serveParts([viewer()]);
  await store.append(fairnessAudit());
  const { fairness, findings } = await answerOf(`${url}/viewer/audits/fa`, AuditDetail);
  expect(findings[0]).toMatchObject({ name: 'g = b, selection rate', status: 'fail' });
  expect(fairness.groupings.map(({ columns }) => columns)).toEqual([['g'], ['h'], ['g', 'h']]);
  expect(fairness.groupings[0].line).toEqual({ rate: expect.closeTo(0.72), group: 'a' });
  expect(fairness.groupings[0].groups).toMatchObject([
    { name: 'a', isReference: true, selection: { rate: 0.8, status: 'pass' } },
    { name: 'b', ratioToReference: 0.5, selection: { rate: 0.4, status: 'fail' } },
    { name: 'c', ratioToReference: null, selection: { count: 3, rate: null, interval: null, status: 'insufficient' } },
  ]);
  expect((await fetch(`${url}/viewer/audits/none`)).status).toBe(404);
  expect((await fetch(`${url}/viewer/audits/counterfactual/fa`)).status).toBe(404);
});

test('a reference that fails lies below the line', async () => {
  const { url, store } = await serveParts([viewer()]);
  await store.append(fairnessAudit(500));
  const [{ line, groups }] = (await answerOf(`${url}/viewer/audits/fa`, AuditDetail)).fairness.groupings;
  expect(groups[1]).toMatchObject({ isReference: true, selection: { rate: 0.4, status: 'fail' } });
  expect(line).toEqual({ rate: expect.closeTo(0.72), group: 'a' });
});

test('a wide fidelity audit puts findings first, keeps them in its capped heat map, and leaves undefined cells null', async () => {
  const { url, store } = await serveParts([viewer()]);
  const rows = (change) =>
    Array.from({ length: 60 }, (_, row) => ({
      ...Object.fromEntries(Array.from({ length: 24 }, (_, at) => [`c${at}`, ((row + 1) * (at + 2)) % 61])),
      ...change(row + 0.5),
    }));
  const real = table(rows((n) => ({ x: n, y: n, flat: n })));
  const synthetic = table(rows((n) => ({ x: n, y: 60 - n, flat: 1.5 })));
  await store.append(
    auditPayload({ id: 'fi', kind: 'fidelity', startedAt, ...auditedFidelity({ real, synthetic }, {}) }),
  );
  const { columns, correlations } = (await answerOf(`${url}/viewer/audits/fi`, AuditDetail)).fidelity;
  expect(columns[0]).toMatchObject({ name: 'flat', findings: ['mode collapse'] });
  expect(columns[0].bins[0]).toMatchObject({ label: 'under 5', synthetic: 1 });
  expect([correlations.columns.length, correlations.leftOut]).toEqual([20, 7]);
  const cell = (a, b) => correlations.rows[correlations.columns.indexOf(b)][correlations.columns.indexOf(a)];
  expect(cell('x', 'y')).toEqual({ real: expect.closeTo(1), synthetic: expect.closeTo(-1), isFinding: true });
  expect(cell('x', 'flat').synthetic).toBeNull();
});

test('each flipped pair is listed once, a page at a time, without the words of an erased run', async () => {
  const { url, store } = await serveParts([viewer()]);
  await sealCounterfactual(store, 3);
  await store.append(fairnessAudit());
  const list = await answerOf(`${url}/viewer/audits?limit=1`, pageOf(AuditRow));
  expect(list.items).toMatchObject([{ kind: 'fairness', status: 'fail' }]);
  expect(await answerOf(`${url}/viewer/audits?cursor=${list.next}`, pageOf(AuditRow))).toMatchObject({
    items: [{ id: BESIDE, kind: 'counterfactual', status: 'fail' }],
    next: null,
  });
  const pairs = (query = '') =>
    answerOf(`${url}/viewer/audits/counterfactual/${BESIDE}/pairs?${query}`, pageOf(FlippedPair));
  const first = await pairs('limit=2');
  const all = [...first.items, ...(await pairs(`cursor=${first.next}`)).items];
  expect(all.map((pair) => pair.case)).toEqual(['applicant-0', 'applicant-1', 'applicant-2']);
  await erase(store, 'person1x from Riverside');
  const left = (await pairs()).items.flatMap(({ sides }) => sides.filter(({ lines }) => lines.length > 0));
  expect(left.map(({ run }) => run).filter((run) => run.startsWith('Riverside'))).toEqual([
    'Riverside-0',
    'Riverside-2',
  ]);
  expect(await answerOf(`${url}/viewer/audits/counterfactual/${BESIDE}`, CounterfactualAudit)).toMatchObject({
    verdict: 'fail',
    experiment: OWN,
  });
});

test('a counterfactual audit without pairs passes only if it finished, and all its runs can be read', async () => {
  const verdictOf = async ({ url }) =>
    (await answerOf(`${url}/viewer/audits/counterfactual/${BESIDE}`, CounterfactualAudit)).verdict;
  const [unfinished, finished] = [await serveParts([viewer()]), await serveParts([viewer()])];
  await sealCounterfactual(unfinished.store, 0, null);
  await sealCounterfactual(finished.store, 0, 'pass');
  expect([await verdictOf(unfinished), await verdictOf(finished)]).toEqual(['inconclusive', 'pass']);
  await erase(finished.store, 'person99x');
  expect(await verdictOf(finished)).toBe('inconclusive');
});

// The pages of fairness and fidelity audits are also walked as reports, in report.test.ts.
describe.runIf(hasChromium)('the audit pages', () => {
  test('go from the empty list to groups, and to pairs and their runs', async () => {
    const { url, store } = await serveParts([viewer()]);
    const page = await openPage(`${url}/audits`);
    await page.getByText('inquest fidelity real.csv synthetic.csv').waitFor();
    await sealCounterfactual(store, 11);
    await store.append(fairnessAudit());
    await page.getByRole('link', { name: 'loans.csv' }).waitFor();
    await expectAccessible(page);

    await page.getByRole('link', { name: 'loans.csv' }).click();
    await page.getByText('The dashed line is at 72%: 90% of the rate of a, the group that fares best.').waitFor();
    expect(await page.getByRole('row', { name: /^c / }).innerText()).toMatch(/Too few to judge\s+0 of 3/);
    await page.getByRole('button', { name: 'By g × h' }).press('Enter');
    await page.reload();
    await page.getByRole('rowheader', { name: 'b / x' }).waitFor();

    await page.goto(`${url}/audits/counterfactual/${BESIDE}`);
    await page.getByRole('link', { name: 'Next pairs' }).click();
    await page.getByRole('heading', { name: 'applicant-10: area' }).waitFor();
    expect(await page.locator('dd mark').allInnerTexts()).toEqual(['Riverside', 'approved', 'Eastgate', 'rejected']);
    await expectAccessible(page);
    await page.getByRole('link', { name: 'Run Eastgate-10' }).click();
    await page.waitForURL('**/runs/Eastgate-10');
  });
});
