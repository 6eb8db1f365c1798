import { describe, expect, test } from 'vitest';
import { Review, SignOffChoice } from '../../src/browse/schema/review.ts';
import { approvalRoutes } from '../../src/server/routes/approvals.ts';
import { addToken } from '../../src/server/tokens.ts';
import { viewer } from '../../src/server/viewer.ts';
import { experimentPayload, importPayload, runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { IMPORTS, project } from '../support/project.ts';
import { aRun } from '../support/runs.ts';
import { serveParts } from '../support/serving.ts';
import { expectAccessible, hasChromium, openPage } from './support.ts';

const SUITE = `${IMPORTS}
export default defineSuite({ name: 'shop', checks: [checks.custom('polite', () => false)] });`;

/** Ann ran `old`, and then `new` with another model. Bo and Cy may approve, and Di may only read. */
async function reviewing() {
  const work = project({ 'suite.mjs': SUITE });
  const roles = { ann: ['read', 'approve'], bo: ['read', 'approve'], cy: ['read', 'approve'], di: ['read'] };
  const tokens = Object.fromEntries(
    Object.entries(roles).map(([name, given]) => [name, addToken(work.path('tokens'), name, given)]),
  );
  const options = { tokens: work.path('tokens'), store: work.path('.inquest') };
  const { url, store } = await serveParts([approvalRoutes, viewer()], options);
  const seal = (id, model, { outcome = 'pass', planned = 1 } = {}) => {
    const plan = {
      ...{ suite: { path: work.path('suite.mjs'), fromStore: '../suite.mjs' }, code: {}, setup: { model } },
      ...{ seed: 1, trials: 1, gate: { signOff: 'modelChange' }, cases: [{ id: 'a', version: '1' }], whole: true },
    };
    const startedAt = '2026-01-06T10:00:00.000Z';
    return store.append(
      experimentPayload({ id, origin: 'suite', name: 'shop', startedAt, author: 'ann', planned, plan }),
      runPayload(aRun({ id: `run-${id}`, experiment: id, case: 'a', trial: 0 })),
      scoresPayload(`run-${id}`, [{ check: 'polite', outcome, reason: 'so it said' }]),
    );
  };
  await seal('old', 'm1');
  await seal('new', 'm2');
  const ask = async (who, path, body) => {
    const headers = { authorization: `Bearer ${tokens[who]}`, 'content-type': 'application/json' };
    const response = await fetch(url + path, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) });
    return { status: response.status, answer: await response.json() };
  };
  const open = async (who, path) => {
    const page = await openPage(url + path);
    await page.getByLabel('Token', { exact: true }).fill(tokens[who]);
    await page.keyboard.press('Enter');
    return page;
  };
  return { work, url, store, seal, ask, open };
}

const button = (page, name) => page.getByRole('button', { name });

test('the queue says why, what changed and what the rest of the gate says, and a decision moves on', async () => {
  const { seal, ask } = await reviewing();
  await seal('bad', 'm3', { outcome: 'fail' });
  const { answer } = await ask('di', '/viewer/review');
  expect(Review.parse(answer)).toEqual(answer);
  expect(answer.awaiting).toMatchObject([
    { id: 'bad', verdict: 'fail', reasons: [expect.not.stringContaining('sign-off')] },
    {
      ...{ id: 'new', verdict: 'pass', reasons: [], why: 'the model is m2, and was m1 in experiment old' },
      changes: { setup: ['model "m1" → "m2"'], code: null },
    },
  ]);
  await ask('bo', '/v1/experiments/bad/decision', { verdict: 'rejected', reason: 'rude' });
  expect((await ask('di', '/viewer/review')).answer).toMatchObject({
    awaiting: [{ id: 'new' }],
    decided: [{ experiment: 'bad', name: 'shop', actor: 'bo', reason: 'rude' }],
  });
});

test('whatever is not offered is refused, for the reason that was given', async () => {
  const { store, seal, ask } = await reviewing();
  await seal('part', 'm2', { planned: 2 });
  await seal('foreign', 'm2');
  await store.append(importPayload({ id: 'i', origin: 'o', authenticated: true, added: { experiment: ['foreign'] } }));
  for (const [who, id, allowed, why] of [
    ['di', 'new', [], 'role approve'],
    ['ann', 'new', [], '"ann" ran experiment new'],
    ['bo', 'foreign', [], 'was imported'],
    ['bo', 'part', ['rejected'], 'only 1 of 2 planned runs'],
  ]) {
    const path = `/v1/experiments/${id}/decision`;
    const choice = SignOffChoice.parse((await ask(who, `/viewer/experiments/${id}/decision`)).answer);
    expect(choice).toMatchObject({ allowed, obstacle: expect.stringContaining(why) });
    expect((await ask(who, path, { verdict: 'approved' })).answer.message).toContain(why);
    expect((await ask(who, path, { verdict: 'rejected', reason: 'no' })).status === 201).toBe(allowed.length > 0);
  }
});

test('marking needs the role approve and the outcome of now, and an erased mark leaves the counts', async () => {
  const { store, ask } = await reviewing();
  const mark = async (who, fields) =>
    (await ask(who, '/viewer/runs/run-new/marks', { check: 'polite', outcome: 'pass', expected: 'fail', ...fields }))
      .status;
  const counts = async () => (await ask('di', '/viewer/review')).answer.marks;
  expect([await mark('di'), await mark('bo', { outcome: 'fail' }), await mark('bo', { actor: 'cy' })]).toEqual([
    403, 409, 400,
  ]);
  expect([await mark('bo'), await mark('cy', { expected: 'pass', note: 'Zebediah' })]).toEqual([201, 201]);
  expect(await counts()).toMatchObject([{ check: 'polite', right: 1, wrong: 0, run: 'run-new' }]);
  await store.erase({ target: { text: 'Zebediah' }, actor: 'x', reason: '', preview: false });
  expect(await counts()).toEqual([]);
});

describe.runIf(hasChromium)('in a browser', () => {
  test('of two who decide the same sign-off, one wins and the other is told who and what', async () => {
    const { store, ask, open } = await reviewing();
    const [bo, cy] = [await open('bo', '/review'), await open('cy', '/review')];
    await button(cy, 'Reject…').press('Enter');
    await button(cy, 'Confirm rejection').click();
    await cy.locator('textarea:invalid:focus').waitFor();
    await cy.keyboard.type('Too curt');
    await expectAccessible(cy);
    // Cy's page must not hear of Bo's decision before Cy has sent one.
    const { answer: session } = await ask('cy', '/viewer/session');
    await cy.route('**/viewer/session', (route) => route.fulfill({ json: session }));

    await button(bo, 'Approve…').press('Enter');
    await bo.getByText('Approve this experiment as bo?').waitFor();
    expect(await store.decision('new')).toBeUndefined();
    await bo.keyboard.type('Read <b>all</b> of it');
    await button(bo, 'Confirm approval').press('Enter');
    await bo.getByRole('region', { name: 'Recently decided' }).getByText('Read <b>all</b> of it').waitFor();
    expect(await bo.getByText('decided first').count()).toBe(0);

    await button(cy, 'Confirm rejection').press('Enter');
    await cy.getByRole('region', { name: 'Recently decided' }).getByText('Approved').waitFor();
    const told = cy.getByRole('status').filter({ hasText: 'bo decided first, so your decision was not recorded' });
    expect(await told.innerText()).toMatch(/Approved\s+by bo.*Read <b>all<\/b> of it/s);
    expect(await store.decision('new')).toMatchObject({ verdict: 'approved', actor: 'bo' });
  });

  test('the author and a reader get the reason, and no button', async () => {
    const { open } = await reviewing();
    for (const [who, why] of Object.entries({ ann: '"ann" ran experiment new', di: 'the role approve' })) {
      const page = await open(who, '/review');
      await page.getByRole('article').getByText(why).waitFor();
      expect(await page.getByRole('article').getByRole('button').count()).toBe(0);
    }
  });

  test('a mark says who made it, is shown to a reader without buttons, and reaches calibrate', async () => {
    const { work, url, seal, open } = await reviewing();
    await seal('odd', 'm1', { outcome: 'error' });
    await seal('bad', 'm1', { outcome: 'fail' });
    const page = await open('bo', '/runs/run-bad');
    await button(page, 'Mark polite right').press('Enter');
    await page.keyboard.press('Enter');
    await page.getByText('Marked right by bo').waitFor();
    await page.goto(`${url}/runs/run-odd`);
    await button(page, 'Mark polite wrong').press('Enter');
    await page.getByLabel('It should have been').selectOption('pass');
    await page.getByLabel('Note').fill('It was kind');
    await expectAccessible(page);
    await page.getByLabel('Note').press('Enter');
    await page.getByText(/Marked wrong by bo .* should be pass. “It was kind”/).waitFor();

    const reader = await open('di', '/runs/run-bad');
    await reader.getByText('Marked right by bo').waitFor();
    expect(await button(reader, /^Mark/).count()).toBe(0);
    await reader.getByRole('link', { name: 'Review' }).click();
    await reader.getByRole('row', { name: 'polite 1 1' }).waitFor();
    await expectAccessible(reader);
    expect(await reader.getByText(/^inquest calibrate /).innerText()).toBe(
      `inquest calibrate ${work.path('suite.mjs')}`,
    );
    expect(await work.json('calibrate suite.mjs')).toMatchObject({
      rows: 2,
      checks: [{ check: 'polite', agreement: 0.5, disagreements: [{ run: 'run-odd', label: 'pass' }] }],
    });
  });
});
