import type { Experiment } from '../core/experiment.ts';
import type { Code, CodeSnapshot, Run } from '../core/run.ts';
import type { Backend } from './backend.ts';
import { type IndexColumns, isBlank } from './erased.ts';
import {
  type Erasure,
  type Judgment,
  type Mark,
  type Payload,
  readRunBody,
  type ScoreSheet,
  type SpanSheet,
} from './payloads.ts';
import { textSearch, wordSearch } from './text-search.ts';
import { payloadFault } from './verify.ts';

/** A person's id, a text, or the time before which entries were sealed. */
export type Target = { subject: string } | { text: string } | { before: string };

/** What erasure needs to know of a payload. Bodies are not kept, as a store may be larger than memory. */
export interface Item extends IndexColumns {
  seq: number;
  blank: boolean;
  /** It does not match its entry. */
  altered: boolean;
  /** It is about the person, holds the text, or is old enough. */
  matches: boolean;
  /** The run that it judges or scores. */
  run?: string | undefined;
  /** Of a run or attempt: its experiment, case and trial. Of a mark: its run and check. */
  place?: string;
  /** Of a run or its spans: the trace, all of whose revisions go together. */
  trace?: string | undefined;
  /** Of a run: the one that it is a fork or a shadow of. */
  forkOf?: string | undefined;
  /** The hash of the code that it names. */
  code?: string | undefined;
  /** Of an experiment: the ids of its planned cases. */
  cases?: string[] | undefined;
  /** Of a score sheet: the runs that it quotes, and those of them in a score that holds the text. */
  peers?: string[];
  suspectPeers?: string[];
  /** Of a score sheet: a check's own name or instructions hold the text. */
  namesText?: boolean;
  /** Of a run: it touched rows of people who are not known. */
  unattributed?: boolean;
  /** Of a run or attempt: it holds the person's id, whether or not it is known to be about them. */
  mentions?: boolean;
  /** Of a code snapshot: it holds uncommitted changes. */
  hasDiff?: boolean;
}

/** Tells whether a value gives away the person or the text. */
export function searchFor(target: Target): (value: unknown) => boolean {
  if ('text' in target) return textSearch(target.text);
  return 'subject' in target ? wordSearch(target.subject) : () => false;
}

/** Reads the whole store once, as of one moment. What is `unsealed` is taken as if it came next. */
export async function survey(backend: Backend, target: Target, unsealed?: AsyncIterable<Payload>): Promise<Item[]> {
  const holds = searchFor(target);
  const items: Item[] = [];
  for await (const { seq, entry, payload } of backend.audit()) {
    if (!payload) continue;
    const { salt: _salt, body, subjects, ...columns } = payload;
    const blank = isBlank(payload);
    const altered = !entry || payloadFault(entry, payload) !== undefined;
    const item: Item = { seq, ...columns, subjects: [], blank, altered, matches: false };
    items.push(item);
    if (blank) continue;
    if ('before' in target) item.matches = entry !== null && entry.time < target.before;
    if ('subject' in target) item.matches = subjects.includes(target.subject);
    try {
      describe(item, payload, target, holds);
    } catch (error) {
      // A payload that was tampered with may have any shape, and still hold the text.
      if (!altered) throw error;
      item.matches ||= 'text' in target && holds(body);
    }
  }
  for await (const { parent, subjects = [], body, ...index } of unsealed ?? []) {
    const item: Item = {
      ...{ ...index, seq: (items.at(-1)?.seq ?? 0) + 1, subjects: [], blank: false, altered: false },
      ...{ parent: null, parentKind: parent?.kind ?? null, parentId: parent?.id ?? null },
      matches: 'subject' in target && subjects.includes(target.subject),
    };
    items.push(item);
    describe(item, { kind: index.kind, body }, target, holds);
  }
  return items;
}

function describe(
  item: Item,
  { kind, body }: { kind: string; body: string },
  target: Target,
  holds: (value: unknown) => boolean,
): void {
  // An id such as 7 is in many runs that are not about that person, so only the index says which are.
  const holdsText = 'text' in target ? holds : () => false;
  if (kind === 'run' || kind === 'attempt') {
    const run = readRunBody(body);
    item.matches ||=
      holdsText(withoutCodeHash(run)) || ('subject' in target && run.subjects?.includes(target.subject) === true);
    item.mentions = 'subject' in target && holds(exchangedIn(run));
    item.code = run.code?.hash;
    item.forkOf = run.forkOf;
    if (run.experiment === null) item.trace = run.trace?.id;
    item.unattributed = run.steps.some(({ query }) => query?.unattributed);
    if (run.experiment !== null) item.place = placeOf(run);
    return;
  }
  const content: unknown = JSON.parse(body);
  if (kind === 'scores') {
    const { run, scores } = content as ScoreSheet;
    const holding = scores.filter(holdsText);
    const seen = holding.filter(({ check, judge }) => !holdsText([check, judge]));
    item.run = run;
    item.peers = scores.flatMap(({ peer }) => peer ?? []);
    item.suspectPeers = seen.flatMap(({ peer }) => peer ?? []);
    item.namesText = seen.length < holding.length;
    item.matches ||= seen.some(({ peer }) => peer === undefined);
  } else if (kind === 'experiment') {
    const { name, plan, files } = content as Experiment;
    // The id of the experiment that it was held against, or compared with, names that one alone.
    const own = plan && { ...withoutCodeHash(plan), heldAgainst: plan.heldAgainst?.model?.models, baseline: undefined };
    item.cases = plan?.cases.map(({ id }) => id);
    item.matches ||=
      holdsText({ ...(content as Experiment), plan: own }) ||
      holds([name, item.cases, plan?.setup, files?.map((file) => file.name)]);
  } else if (kind === 'decision' || kind === 'erasure') {
    const { actor, reason } = content as Erasure;
    item.matches ||= holds([actor, reason, item.parentId]);
  } else if (kind === 'code') {
    const { diff } = content as CodeSnapshot;
    item.hasDiff = Boolean(diff);
    item.matches ||= holdsText(content) || holds(diff ?? '');
  } else {
    if (kind === 'judgment') item.run = (content as Judgment).run;
    if (kind === 'mark') item.place = JSON.stringify([item.parentId, (content as Mark).check]);
    if (kind === 'spans') item.trace = (content as SpanSheet).trace;
    item.matches ||= holdsText(content);
  }
}

/** A snapshot's hash names the snapshot alone, so that it can be erased without what ran on it. */
function withoutCodeHash(holder: { code: Code | null }): object {
  return { ...holder, code: { ...holder.code, hash: '' } };
}

/** What was given, said and fetched, without the times and counts in which a short id occurs by chance. */
function exchangedIn({ vars, messages, output, steps }: Run): unknown[] {
  return [vars, messages.map(({ content }) => content), output, steps.map((step) => [step.input, step.output])];
}

function placeOf(run: Run): string {
  return JSON.stringify([run.experiment, run.case, run.trial]);
}
