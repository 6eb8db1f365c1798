import { dirname, resolve } from 'node:path';
import { snapshotCode } from '../capture/code.ts';
import { codeOf, messageOf } from '../core/errors.ts';
import type { CodeSnapshot } from '../core/run.ts';
import type { Store } from '../store/store.ts';
import { type LoadedSuite, loadSuite } from '../suite/load.ts';
import type { Planned, SuiteExperiment } from '../suite/plan.ts';
import { compareWithPlan, type Differences, describeDifferences } from '../suite/resume.ts';
import type { Notice } from './board.ts';

/** `why` is for the worker's own log. It may name a case, which `reply` does not, as that goes through the queue. */
export interface Refusal {
  why: string;
  reply: { differences: Differences } | { problem: string };
}

/** Holds what this worker has loaded, and the `code` from which it did, against an experiment's sealed plan. */
export async function matchPlan(
  store: Store,
  own: LoadedSuite,
  code: CodeSnapshot,
  { experiment: id, caseFiles }: Notice,
): Promise<{ loaded: LoadedSuite; planned: Planned } | Refusal> {
  let experiment: SuiteExperiment;
  try {
    experiment = (await store.findExperiment(id)) as SuiteExperiment;
  } catch (error) {
    if (codeOf(error) === 'store') throw error;
    const problem = codeOf(error) === 'not-found' ? 'it uses another store' : 'it cannot read the plan';
    return { why: messageOf(error), reply: { problem } };
  }
  const { plan } = experiment;
  let loaded = own;
  let current = code;
  if (caseFiles.length > 0 && code.hash === plan.code.hash) {
    try {
      const paths = caseFiles.map((path) => resolve(dirname(own.file), path));
      loaded = { ...own, suite: (await loadSuite(own.file, paths)).suite };
      // Loading again may have picked up an edit.
      current = await snapshotCode(own.file);
    } catch (error) {
      return { why: messageOf(error), reply: { problem: `it cannot load --cases ${caseFiles.join(', ')}` } };
    }
  }
  const { cases, differences } = await compareWithPlan(store, loaded.suite, current, plan);
  const changes = describeDifferences(differences, plan);
  if (changes.length > 0) return { why: `${changes.join('; ')}.`, reply: { differences } };
  return { loaded, planned: { experiment, code, cases } };
}
