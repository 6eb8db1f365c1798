import { experimentPayload, runPayload, scoresPayload } from '../../src/store/payloads.ts';
import { aRun } from '../support/runs.ts';

const OUTCOMES = { p: 'pass', f: 'fail', i: 'inconclusive' };

/**
 * Seals an experiment. Each case has a letter for each trial: pass, fail, inconclusive, or - for a run without scores.
 * A case is named `category_name/persona`, and its runs `experiment.case.trial`.
 */
export async function sealExperiment(store, id, cases, { plan, ...fields } = {}, more = () => ({})) {
  const experiment = {
    ...{ id, origin: 'suite', name: 'shop', startedAt: '2026-01-06T10:00:00.000Z', author: 'ada@example.com' },
    planned: Object.values(cases).join('').length,
    plan: {
      ...{ suite: { path: '/shop/suite.ts', fromStore: '../suite.ts' }, code: {}, setup: {}, seed: 1, trials: 1 },
      ...{ gate: null, whole: true, cases: Object.keys(cases).map((name) => ({ id: name, version: '1' })) },
      ...plan,
    },
    ...fields,
  };
  await store.append(experimentPayload(experiment));
  await sealRuns(store, id, cases, more);
}

export function sealRuns(store, experiment, cases, more = () => ({})) {
  const payloads = Object.entries(cases).flatMap(([name, letters]) =>
    [...letters].flatMap((letter, trial) => {
      const { run, score } = more(name, letter);
      const id = `${experiment}.${name.replace('/', '-')}.${trial}`;
      const persona = name.split('/')[1];
      const sealed = aRun({
        ...{ id, experiment, case: name, trial, category: name.includes('_') ? name.split('_')[0] : null },
        ...(persona && { tester: { persona: { name: persona }, script: [], parts: [] } }),
        ...run,
      });
      const scores = [{ check: 'polite', outcome: OUTCOMES[letter], reason: 'it said <b>no</b>', ...score }];
      return [runPayload(sealed), ...(letter === '-' ? [] : [scoresPayload(id, scores)])];
    }),
  );
  return payloads.length > 0 && store.append(...payloads);
}
