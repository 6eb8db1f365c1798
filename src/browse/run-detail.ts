import { counterfactualId } from '../audits/counterfactual/beside.ts';
import { InquestError } from '../core/errors.ts';
import { replayable } from '../core/replayable.ts';
import { type Message, type Run, type Step, wasCutShort } from '../core/run.ts';
import { OUTCOMES, outcomeOf, type Score } from '../core/score.ts';
import { revisionId } from '../core/span.ts';
import { plural } from '../core/text.ts';
import { totalUsage } from '../core/usage.ts';
import type { ScoredRun, Store } from '../store/store.ts';
import { runEvidence } from './run-evidence.ts';
import { fatalStep, placeOf } from './run-place.ts';
import { readRun } from './run-reading.ts';
import { stepDetail, stepRow } from './run-steps.ts';
import type { RunDetail, Seal, ShownMessage, ShownScore } from './schema/run-detail.ts';

/** How many characters of a message come with the run. The rest is asked for when it is unfolded. */
const SENT: Record<Message['role'], number> = { system: 400, tool: 400, user: 2000, assistant: 2000 };
const MOST_CHECK_STEPS = 50;

/** By an id, a unique prefix of one, or `latest`. An erased run throws, as does one whose content was changed. */
export async function runDetail(store: Store, name: string): Promise<RunDetail> {
  return detailOf(store, await readRun(store, name));
}

/** All that a run's pages ask for, by address, for a report. It has a long prompt's first and last messages only. */
export async function runAnswers(store: Store, name: string): Promise<Record<string, unknown>> {
  const found = await readRun(store, name);
  const { run } = found;
  const detail = await detailOf(store, found);
  const base = `/viewer/runs/${encodeURIComponent(run.id)}`;
  const answers: Record<string, unknown> = { [base]: detail, [`${base}/evidence`]: await runEvidence(store, run) };
  for (const [index, step] of run.steps.entries()) answers[`${base}/step?index=${index}`] = stepDetail(step);
  for (const { check, steps = [] } of found.scores)
    for (const [index, step] of steps.slice(0, MOST_CHECK_STEPS).entries())
      answers[`${base}/step?${new URLSearchParams({ check, index: `${index}` })}`] = stepDetail(step);
  for (const [index, { length }] of detail.messages.entries())
    if (length) answers[`${base}/message?index=${index}`] = wholeMessage(run, index);
  return answers;
}

export function wholeMessage(run: Run, index: number): ShownMessage {
  const { role, content } = itemOf(run.messages, index, 'message');
  return { role, content };
}

/** One of the run's steps, or of those that a check made to score it. */
export function stepOf({ run, scores }: ScoredRun, index: number, check?: string): Step {
  if (check === undefined) return itemOf(run.steps, index, 'step');
  return itemOf(scores.find((score) => score.check === check)?.steps ?? [], index, "check's step");
}

function itemOf<T>(items: readonly T[], index: number, noun: string): T {
  const item = items[index];
  if (item !== undefined) return item;
  const has = plural(items.length, noun);
  throw new InquestError('not-found', `This run has no ${noun} ${index}. It has ${has}, counted from 0.`);
}

async function detailOf(store: Store, { run, scores, seal }: ScoredRun & { seal: Seal }): Promise<RunDetail> {
  const { id, name, origin, experiment, trial, startedAt, durationMs, trace } = run;
  const shown = scores
    .toSorted((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome))
    .map((score) => shownScore(run, score));
  const newest = trace ? await store.revisions(trace.id) : 0;
  const { by, who, reason, stack } = run.ending;
  return {
    ...{ id, name, origin, experiment, case: run.case, trial, startedAt, durationMs, seal },
    status: !seal.ok ? 'tampered' : scores.length > 0 ? outcomeOf(scores) : 'unchecked',
    forkOf: run.forkOf ?? null,
    replacedBy: trace && newest > trace.revision ? revisionId(trace.id, newest) : null,
    usage: totalUsage(run),
    ending: { by, who, reason, stack, step: wasCutShort(run) ? fatalStep(run)?.id : undefined },
    replayable: replayable(run),
    scores: shown,
    messages: lightMessages(run, new Set(shown.map(({ place }) => place?.message))),
    steps: run.steps.map(stepRow),
  };
}

function shownScore(run: Run, score: Score): ShownScore {
  const { check, outcome, reason, value, judge, steps = [] } = score;
  return {
    check,
    outcome,
    reason,
    value,
    judge,
    peer: score.peer ?? score.counterpart?.run,
    audit: auditOf(run, score),
    place: placeOf(run, score),
    ...(steps.length > 0 && { steps: { items: steps.slice(0, MOST_CHECK_STEPS).map(stepRow), total: steps.length } }),
  };
}

function auditOf({ experiment, variant }: Run, { outcome, decision }: Score): string | undefined {
  if (experiment === null || outcome !== 'fail' || decision === undefined) return undefined;
  return variant ? experiment : counterfactualId(experiment);
}

function lightMessages({ messages, steps }: Run, blamed: Set<number | undefined>): ShownMessage[] {
  const called = new Map<number, { name: string }[]>();
  for (const { kind, name, after } of steps)
    if (kind === 'tool') called.get(after)?.push({ name }) ?? called.set(after, [{ name }]);
  return messages.map(({ role, content }, index) => {
    // A log's message that only selects tools has no text of its own.
    if (role === 'assistant' && content === '') return { role, content, calls: called.get(index + 1) };
    if (content.length <= SENT[role] || blamed.has(index)) return { role, content };
    return { role, content: content.slice(0, SENT[role]), length: content.length };
  });
}
