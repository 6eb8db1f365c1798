import { isInquestError } from '../../core/errors.ts';
import type { Experiment } from '../../core/experiment.ts';
import { AGENT_CHECK, type Score } from '../../core/score.ts';
import { factsOf, type RunFacts, Tally } from '../../gate/tally.ts';
import type { Catalog } from '../catalog.ts';
import type { Status } from '../schema/common.ts';
import { CHUNK, type Pause } from './kept.ts';

/** What is held of each run while an experiment's answers are worked out. */
export interface SeenRun {
  facts: RunFacts;
  status: Status;
  trial: number | null;
  objection: string | null;
  /** The checks that objected. */
  checks: string[];
  crashed: boolean;
}

export interface Reading {
  experiment: Experiment;
  tally: Tally;
  runs: SeenRun[];
  tampered: number;
  lastRunAt: string | null;
}

interface Row extends Pick<SeenRun, 'status' | 'trial' | 'objection'> {
  seq: number;
  id: string;
  time: string;
  facts: string | null;
  scores: string | null;
}

/** What a tampered run is counted under. It is no check of the suite's. */
export const SEAL_CHECK = '(seal)';
const BROKEN_SEAL: Score = { check: SEAL_CHECK, outcome: 'inconclusive', reason: 'it was changed after it was sealed' };

/** Tallies an experiment as `inquest gate` does, but from the catalog. */
export async function readExperiment(catalog: Catalog, id: string, pause: Pause): Promise<Reading> {
  const experiment = await catalog.store.findExperiment(id);
  const tally = new Tally(Object.keys(experiment.plan?.gate?.scores ?? {}));
  const reading: Reading = { experiment, tally, runs: [], tampered: 0, lastRunAt: null };
  const add = (run: Pick<SeenRun, 'facts' | 'status' | 'trial' | 'objection'>, scores: Score[]): void => {
    const { facts, status, trial, objection } = run;
    const checks = scores
      .filter(({ outcome }) => outcome !== 'pass' && outcome !== 'skipped')
      .map(({ check }) => check);
    tally.addFacts(facts, scores);
    const crashed = status === 'error' && checks.includes(AGENT_CHECK);
    reading.runs.push({ facts, status, trial, objection, checks, crashed });
  };
  const addTampered = ({ id: run, facts, trial }: Row): void => {
    reading.tampered++;
    const known = facts ? (JSON.parse(facts) as RunFacts) : noFacts(run);
    add({ facts: known, status: 'tampered', trial, objection: BROKEN_SEAL.reason }, [BROKEN_SEAL]);
  };

  const blank: Row[] = [];
  const sql = `SELECT seq, id, status, trial, time, objection, facts, scores FROM runs
    WHERE experiment = ? AND seq > ? ORDER BY seq LIMIT ${CHUNK}`;
  for (let after: number | undefined = 0; after !== undefined; ) {
    await pause();
    const rows: Row[] = catalog.all<Row>(sql, id, after);
    for (const row of rows) {
      if (row.status === 'erased') blank.push(row);
      else if (row.status === 'tampered' || !row.facts) addTampered(row);
      else add({ ...row, facts: JSON.parse(row.facts) as RunFacts }, JSON.parse(row.scores ?? '[]') as Score[]);
      reading.lastRunAt = row.time;
    }
    after = rows[CHUNK - 1]?.seq;
  }

  // Only the store knows which case an erased run was of, and whether an erasure accounts for it at all.
  const erased = blank.length > 0 ? await unlessBroken(catalog.store.erasedRuns(id)) : [];
  const standIns = new Map(erased?.map((each) => [each.run.id, each]));
  for (const row of blank) {
    const { run, scores = [] } = standIns.get(row.id) ?? {};
    if (run) add({ facts: factsOf(run), status: 'erased', trial: run.trial, objection: 'the run was erased' }, scores);
    else addTampered(row);
  }
  return reading;
}

export function runningOf(...readings: (Reading | undefined)[]): { id: string; planned: number } | undefined {
  return readings.find((each) => each && each.tally.runs < each.experiment.planned)?.experiment;
}

/** Undefined where the store says that it was erased or tampered with. */
export function unlessBroken<T>(work: Promise<T>): Promise<T | undefined> {
  return work.catch((error: unknown) => {
    if (isInquestError(error) && (error.code === 'erased' || error.code === 'tampered')) return undefined;
    throw error;
  });
}

function noFacts(id: string): RunFacts {
  return {
    ...{ id, case: null, category: null, durationMs: null, cost: null },
    ...{ persona: undefined, tester: undefined, testerFault: false, models: [] },
  };
}
