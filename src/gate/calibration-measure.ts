import type { Check } from '../checks/check.ts';
import { badInput } from '../core/errors.ts';
import type { Score } from '../core/score.ts';
import { Secrets } from '../core/secrets.ts';
import { clip, plural } from '../core/text.ts';
import type { JudgmentCache } from '../models/judging.ts';
import type { Mark } from '../store/payloads.ts';
import type { ScoredRun, Store } from '../store/store.ts';
import type { Spent } from '../suite/spend.ts';
import type { Suite } from '../suite/suite.ts';
import { type Calibration, calibrate, type Labelled } from './calibration.ts';
import type { LabelledRun } from './calibration-labels.ts';
import { scoreLabelled, scoreQuestions } from './calibration-scoring.ts';

export interface Measured {
  rows: number;
  checks: Calibration[];
  notes: string[];
  spent: Spent;
}

type Label = Mark & { expected: Labelled['label'] };

/** Every check is held against every row. */
export async function measureFile(
  suite: Suite,
  checks: readonly Check[],
  labelled: readonly LabelledRun[],
  cache?: JudgmentCache,
): Promise<Measured> {
  const secrets = Secrets.fromEnvironment();
  const rows = labelled.map((row) => ({ ...row, run: secrets.redact(row.run) }));
  const runs = rows.map(({ run }) => run);
  const { scores, spent } = await scoreLabelled(suite, checks, runs, cache);
  const scoresOf = (check: number): Score[] => scores.map((row) => row[check] as Score);
  return { rows: rows.length, checks: checks.map((_, index) => calibrate(rows, scoresOf(index))), notes: [], spent };
}

/** Each check, as it is today, is held against the stored runs on which its own score was marked. */
export async function measureMarks(suite: Suite, checks: readonly Check[], store: Store): Promise<Measured> {
  const all = await store.marks();
  const named = (name: string): Check | undefined => checks.find((check) => check.name === name);
  const own = all.filter(({ check }) => named(check));
  const marks = own.filter((mark): mark is Label => mark.expected === 'pass' || mark.expected === 'fail');
  const foreign = all.filter(({ check }) => !suite.checks?.some(({ name }) => name === check));
  if (marks.length === 0) {
    throw badInput(
      `No score of ${listed(checks.map(({ name }) => name))} is marked as pass or fail` +
        `${foreign.length > 0 ? `; the store has marks on ${listed(foreign.map(({ check }) => check))}` : ''}. ` +
        'Mark some on a run\'s page of "inquest serve", or name a labelled file.',
    );
  }

  const replies: string[] = [];
  const questionAt = async (index: number) => {
    const mark = marks[index] as Label;
    const { run, scores: earlier } = (await store.run(mark.run)) as ScoredRun;
    const { experiment, trial } = run;
    replies[index] = clip(run.output, 200);
    const peer = async (caseId: string) => (experiment ? store.trial(experiment, caseId, trial ?? 0) : undefined);
    return { run, earlier, peer, checks: [named(mark.check) as Check] };
  };
  const { scores, spent } = await scoreQuestions(suite, marks.length, questionAt, store.judgments);

  const names = [...new Set(checks.map(({ name }) => name))];
  const unmarked = names.filter((name) => !marks.some(({ check }) => check === name));
  const measure = (check: string): Calibration => {
    const found = [...marks.entries()].filter(([, mark]) => mark.check === check);
    return calibrate(
      found.map(([index, { run, expected }]) => ({
        ...{ row: index + 1, line: null, label: expected },
        ...{ marked: run, run: { output: replies[index] ?? '' } },
      })),
      // The check's own score comes last. A run that was cut short has only the score that says so.
      found.map(([index]) => ({ ...(scores[index]?.at(-1) as Score), check })),
    );
  };
  const notes = [
    'Reviewed runs are not a random sample, so these figures describe only them.',
    unmarked.length > 0 && `Not measured, for lack of marks: ${listed(unmarked)}.`,
    own.length > marks.length && `Left out: ${plural(own.length - marks.length, 'mark')} saying neither pass nor fail.`,
    foreign.length > 0 &&
      `Left out: ${plural(foreign.length, 'mark')} on what is no top-level check here (${listed(foreign.map(({ check }) => check))}).`,
  ].filter((note) => note !== false);
  return { rows: marks.length, checks: names.filter((name) => !unmarked.includes(name)).map(measure), notes, spent };
}

function listed(names: string[]): string {
  return clip([...new Set(names)].join(', '), 300);
}
