import { badInput, InquestError, messageOf } from '../core/errors.ts';
import { newId } from '../core/hash.ts';
import { currentScores, type Score } from '../core/score.ts';
import type { Backend } from './backend.ts';
import { type Choice, choose, type Remnant } from './erase-choice.ts';
import { type Item, searchFor, survey, type Target } from './erase-survey.ts';
import { hashOfRemains, isBlank, remainsOf } from './erased.ts';
import { erasurePayload, type Payload, type ScoreSheet, scoresPayload } from './payloads.ts';
import { sealed } from './sealed.ts';

const MAX_TRIES = 5;
/** Their id is a hash of their content: it could confirm a guess, and would keep that content from being sealed again. */
const NAMED_BY_CONTENT = ['judgment', 'code'];

export interface EraseRequest {
  target: Target;
  actor: string;
  reason: string;
  /** Only says what would go. */
  preview: boolean;
  /** For a preview: what the erasure itself would seal first. */
  unsealed?: AsyncIterable<Payload> | undefined;
}

export interface EraseResult {
  /** The ids of the runs that match. */
  runs: string[];
  /** How many payloads go, by kind. */
  payloads: Record<string, number>;
  /** Runs that stay, and lose the reason of a score. */
  rescored: string[];
  remaining: Remnant[];
  /** When erasing a person: the runs that stay and touched rows of people who are not known. */
  unattributed: number;
  /** Why old bytes may still be in the store's files. */
  unfinished: string | null;
}

export async function erase(backend: Backend, request: EraseRequest): Promise<EraseResult> {
  const { target, reason, preview } = request;
  const holds = searchFor(target);
  if (holds(reason))
    throw badInput('The reason is kept for good, and it repeats what is to be erased. Give a ticket number instead.');
  const actor = holds(request.actor) ? '(withheld)' : request.actor;

  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const items = await survey(backend, target, preview ? request.unsealed : undefined);
    const choice = choose(items, target, holds);
    const result = describe(items, choice, target);
    if (preview) return result;
    const { doomed } = choice;
    if (doomed.length > 0) {
      const left = doomed.map((item) => ({
        ...item,
        case: null,
        id: NAMED_BY_CONTENT.includes(item.kind) ? null : item.id,
      }));
      const id = newId();
      const erasure = erasurePayload({
        ...{ id, erasedAt: new Date().toISOString(), actor, reason },
        entries: doomed.map(({ seq }) => seq),
        altered: doomed.filter(({ altered }) => altered).map(({ seq }) => seq),
        cases: casePositions(items, doomed),
        remains: hashOfRemains(
          id,
          left.map((item) => remainsOf(item.seq, item)),
        ),
      });
      if (!(await backend.erase(erasure, left, await reseal(backend, choice, 'text' in target ? holds : () => false))))
        continue;
    }
    // Also when nothing matched: it may have been erased by a call that did not get this far.
    if (doomed.length === 0 && !items.some(({ blank }) => blank)) return result;
    return { ...result, unfinished: await backend.scrub().then(() => null, messageOf) };
  }
  throw new InquestError(
    'store',
    'Nothing was erased: another process keeps adding to those runs. Try again once it ends.',
  );
}

function describe(items: readonly Item[], { doomed, gone, rescored, remaining }: Choice, target: Target): EraseResult {
  const payloads: Record<string, number> = {};
  for (const { kind } of doomed) payloads[kind] = (payloads[kind] ?? 0) + 1;
  const unknown = items.filter(({ kind, id, unattributed }) => kind === 'run' && unattributed && !gone.has(id));
  return {
    runs: doomed.flatMap(({ kind, id }) => (kind === 'run' && id) || []),
    payloads,
    rescored: rescored.flatMap(({ id }) => id ?? []),
    remaining,
    unattributed: 'subject' in target ? unknown.length : 0,
    unfinished: null,
  };
}

function casePositions(items: readonly Item[], doomed: readonly Item[]): Record<number, number> {
  const needed = new Set(doomed.map(({ parentId }) => parentId));
  const plans = new Map<string | null, Map<string | null, number>>();
  for (const { id, cases } of items)
    if (cases && needed.has(id)) plans.set(id, new Map(cases.map((caseId, position) => [caseId, position])));
  const positions: Record<number, number> = {};
  for (const item of doomed) {
    const position = plans.get(item.parentId)?.get(item.case);
    if (position !== undefined) positions[item.seq] = position;
  }
  return positions;
}

/** A run that stays must keep its outcome, so its scores are sealed again without the words that have to go. */
async function reseal(
  backend: Backend,
  { rescored, gone }: Choice,
  holds: (value: unknown) => boolean,
): Promise<Payload[]> {
  const clean = (score: Score): Score => {
    if (!gone.has(score.peer) && !holds(score)) return score;
    const { check, outcome, value, at, judge } = score;
    return {
      check: holds(check) ? `erased check ${newId()}` : check,
      ...{ outcome, reason: 'the reason was erased', value, at },
      judge: holds(judge) ? undefined : judge,
    };
  };
  const sheets: Payload[] = [];
  for (const { seq, id } of rescored) {
    const stored = (await backend.children(seq, 'scores')).filter((sheet) => !isBlank(sheet));
    const scores = currentScores(stored.flatMap((sheet) => (JSON.parse(sealed(sheet)) as ScoreSheet).scores));
    sheets.push(scoresPayload(id as string, scores.map(clean)));
  }
  return sheets;
}
