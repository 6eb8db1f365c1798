import type { Alert } from '../core/alert.ts';
import type { Audit } from '../core/audit.ts';
import { badInput } from '../core/errors.ts';
import type { Experiment } from '../core/experiment.ts';
import type { Json, JsonObject } from '../core/json.ts';
import { MIB, overLimit } from '../core/limits.ts';
import type { CodeSnapshot, Run, Step } from '../core/run.ts';
import type { Outcome, Score } from '../core/score.ts';
import type { Span } from '../core/span.ts';
import { quote } from '../core/text.ts';
import { Pool, unpack } from './pool.ts';

const MAX_BODY_LENGTH = 240 * MIB;

/** An `attempt` is a trial that was cut short and started again: evidence, but not one of the experiment's runs. */
export type PayloadKind =
  | 'experiment'
  | 'code'
  | 'run'
  | 'attempt'
  | 'scores'
  | 'judgment'
  | 'decision'
  | 'mark'
  | 'audit'
  | 'erasure'
  | 'import'
  | 'spans'
  | 'alert';

/** The columns that find a payload. All of them follow from its body, which is how `verify` covers them. */
export interface Index {
  id: string | null;
  parent: { kind: 'experiment' | 'run'; id: string } | null;
  case: string | null;
  trial: number | null;
  /** The people whom it is about, each once. */
  subjects?: string[] | undefined;
}

export interface Payload extends Index {
  kind: PayloadKind;
  body: string;
}

export interface ScoreSheet {
  run: string;
  scores: Score[];
}

/** The spans that one revision of a trace added, as they came. It takes the id of that revision's run. */
export interface SpanSheet {
  run: string;
  trace: string;
  /** The run that holds the trace's earlier spans, and that this one replaces. */
  replaces?: string | undefined;
  spans: Span[];
}

export interface PackedSpans {
  resources: JsonObject[];
  spans: (Omit<Span, 'resource'> & { resource: number })[];
}

/** A judge's reply, kept so that the same question is not paid for twice. */
export interface Judgment {
  key: string;
  run: string;
  reply: Json;
}

/** A person's sign-off on an experiment. It takes the experiment's id, so the store holds at most one. */
export interface Decision {
  experiment: string;
  verdict: 'approved' | 'rejected';
  actor: string;
  reason: string;
  decidedAt: string;
}

/** A person's word on one score of a run. The score is right where `expected` is `outcome`. */
export interface Mark {
  id: string;
  run: string;
  check: string;
  /** What the check said when they looked, and what it should have said. */
  outcome: Outcome;
  expected: Outcome;
  note: string;
  actor: string;
  markedAt: string;
}

/** The record that payloads were blanked. It says nothing of whom or what they were about. */
export interface Erasure {
  id: string;
  erasedAt: string;
  actor: string;
  reason: string;
  /** Their sequence numbers, ascending. */
  entries: number[];
  /** Those that no longer matched their entry. Erasing must not hide that. */
  altered: number[];
  /** By the sequence number of a suite's run: its case's position in the plan, so that its trial stays taken. */
  cases: Record<number, number>;
  /** A hash of the index columns that they keep, which no longer follow from a body. */
  remains: string;
}

/** The record that entries came from a bundle. Their own bodies stay as their source sealed them. */
export interface Import {
  id: string;
  /** The store that signed the bundle, and whether that was checked with a key. */
  origin: string;
  authenticated: boolean;
  /** By kind, the ids of what it added; for scores, their run's. Code is left out, as its id must be erasable. */
  added: Partial<Record<PayloadKind, string[]>>;
}

export function indexOf(kind: string, content: unknown): Index | undefined {
  const none = { id: null, parent: null, case: null, trial: null };
  if (kind === 'experiment') return { ...none, id: (content as Experiment).id };
  if (kind === 'audit' || kind === 'erasure' || kind === 'import' || kind === 'alert')
    return { ...none, id: (content as Audit | Erasure | Import | Alert).id };
  if (kind === 'code') return { ...none, id: (content as CodeSnapshot).hash };
  if (kind === 'judgment') return { ...none, id: (content as Judgment).key };
  if (kind === 'decision') {
    const { experiment: id } = content as Decision;
    return { ...none, id, parent: { kind: 'experiment', id } };
  }
  if (kind === 'mark') {
    const { id, run } = content as Mark;
    return { ...none, id, parent: { kind: 'run', id: run } };
  }
  if (kind === 'spans') {
    const { run: id, replaces } = content as SpanSheet;
    return { ...none, id, parent: replaces === undefined ? null : { kind: 'run', id: replaces } };
  }
  if (kind === 'scores') {
    const { run: id, scores } = content as ScoreSheet;
    return { id: null, parent: { kind: 'run', id }, case: null, trial: null, subjects: queriedSubjects(scores) };
  }
  if (kind !== 'run' && kind !== 'attempt') return undefined;
  const run = content as Run;
  const parent = run.experiment === null ? null : ({ kind: 'experiment', id: run.experiment } as const);
  const subjects = run.subjects && distinct(run.subjects);
  // Only a run takes its trial's place in the experiment.
  if (kind === 'attempt') return { ...none, id: run.id, parent, subjects };
  return { id: run.id, parent, case: run.case, trial: run.trial, subjects };
}

/** A check may run long after its run was sealed, and its queries make the run about more people. */
function queriedSubjects(scores: readonly Score[]): string[] | undefined {
  if (!scores.some(({ steps }) => steps)) return undefined;
  return distinct(scores.flatMap(({ steps = [] }) => steps.flatMap(({ query }) => query?.subjects ?? [])));
}

/** Half a surrogate pair would not come back from the database as it went in. */
function distinct(subjects: readonly string[]): string[] {
  return [...new Set(subjects.map((subject) => subject.toWellFormed()))];
}

function payload(kind: PayloadKind, content: object): Payload {
  return { kind, body: bodyOf(kind, content), ...(indexOf(kind, content) as Index) };
}

/** The limit leaves room for the escapes in a bundle's line, below the longest text that Node can hold. */
function bodyOf(kind: PayloadKind, content: object): string {
  try {
    const body = JSON.stringify(content);
    if (body.length <= MAX_BODY_LENGTH) return body;
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
  const { case: caseId } = content as Partial<Run>;
  const what = caseId ? `The ${kind} of the case ${quote(caseId)}` : `The ${kind} to be sealed`;
  throw badInput(`${overLimit(what, MAX_BODY_LENGTH)}, and was not saved. Have tools and queries return less.`);
}

export function experimentPayload(experiment: Experiment): Payload {
  return payload('experiment', experiment);
}

export function codePayload(code: CodeSnapshot): Payload {
  return payload('code', code);
}

export function scoresPayload(run: string, scores: Score[]): Payload {
  return payload('scores', { run, scores });
}

export function judgmentPayload(judgment: Judgment): Payload {
  return payload('judgment', judgment);
}

export function decisionPayload(decision: Decision): Payload {
  return payload('decision', decision);
}

export function markPayload(mark: Mark): Payload {
  return payload('mark', mark);
}

export function auditPayload(audit: Audit): Payload {
  return payload('audit', audit);
}

export function erasurePayload(erasure: Erasure): Payload {
  return payload('erasure', erasure);
}

export function importPayload(record: Import): Payload {
  return payload('import', record);
}

export function alertPayload(alert: Alert): Payload {
  return payload('alert', alert);
}

export function spansPayload({ spans, ...sheet }: SpanSheet): Payload {
  return payload('spans', { ...sheet, ...packSpans(spans) });
}

/** A service's attributes are the same on each of its spans, so they are stored once. */
export function packSpans(spans: readonly Span[]): PackedSpans {
  const resources = [...new Set(spans.map(({ resource }) => resource))];
  const positions = new Map(resources.map((resource, position) => [resource, position]));
  return { resources, spans: spans.map((span) => ({ ...span, resource: positions.get(span.resource) ?? 0 })) };
}

export function unpackSpans({ resources, spans }: PackedSpans): Span[] {
  return spans.map((span) => ({ ...span, resource: resources[span.resource] ?? {} }));
}

export function readSpansBody(body: string): SpanSheet {
  const { run, trace, replaces, ...packed } = JSON.parse(body) as Omit<SpanSheet, 'spans'> & PackedSpans;
  return { run, trace, replaces, spans: unpackSpans(packed) };
}

export function runPayload(run: Run, kind: 'run' | 'attempt' = 'run'): Payload {
  // Null stands for the last message, which the output nearly always is.
  const output = run.output === run.messages.at(-1)?.content ? null : run.output;
  if (run.steps.length === 0) return payload(kind, { ...run, output });
  const pool = new Pool();
  // Prompts go first, so that each is a few long ranges and not one short range for every call before it.
  const prompts = run.steps.map(({ model, input }) => (model && input !== undefined ? pool.pack(input) : undefined));
  const steps = run.steps.map((step, index) => {
    const input = prompts[index];
    if (input === undefined) return pool.pack(step as unknown as Json);
    return { ...(pool.pack({ ...step, input: null } as unknown as Json) as JsonObject), input };
  });
  return payload(kind, { ...run, output, steps, pool: pool.values });
}

export function readRunBody(body: string): Run {
  const { pool, ...run } = JSON.parse(body) as Run & { pool?: Json[] };
  run.output ??= run.messages.at(-1)?.content ?? '';
  if (pool) run.steps = run.steps.map((step) => unpack(step as unknown as Json, pool) as unknown as Step);
  return run;
}
