import { setImmediate as nextTurn } from 'node:timers/promises';
import { codeOf } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import type { Score } from '../core/score.ts';
import type { Store } from '../store/store.ts';
import type { Catalog } from './catalog.ts';
import { changedWords } from './changed-words.ts';
import { PAIR_SCORES } from './counterfactuals.ts';
import type { FlippedPair } from './schema/audits.ts';
import type { Page, Paging } from './schema/common.ts';

const MOST_LINES = 12;

interface Line {
  from: string;
  text: string;
}

/** In the order in which they ran. */
export async function flippedPairs(catalog: Catalog, id: string, paging: Paging): Promise<Page<FlippedPair>> {
  const { cursor = 0, limit } = paging;
  const rows = catalog.all<{ seq: number; id: string; score: string }>(
    `SELECT r.seq, r.id, s.value AS score FROM ${PAIR_SCORES} AND r.seq > ? ORDER BY r.seq LIMIT ?`,
    ...[id, cursor, limit + 1],
  );
  const items: FlippedPair[] = [];
  for (const row of rows.slice(0, limit)) {
    items.push(await pairOf(catalog.store, row.id, JSON.parse(row.score) as Required<Score>));
    await nextTurn();
  }
  return { items, next: rows.length > limit ? (rows[limit - 1]?.seq ?? null) : null };
}

async function pairOf(store: Store, id: string, { decision, counterpart }: Required<Score>): Promise<FlippedPair> {
  const [run, other] = [await readable(store, id), await readable(store, counterpart.run)];
  const { of = '', attribute = '', value = '', position = null } = run?.variant ?? {};
  const [own, others] = [linesOf(run), linesOf(other)];
  return {
    ...{ case: of, attribute, position },
    sides: [
      { run: id, value, decision, ...marked(own, other ? others : own) },
      { ...counterpart, ...marked(others, own) },
    ],
  };
}

async function readable(store: Store, id: string): Promise<Run | undefined> {
  try {
    return (await store.run(id))?.run;
  } catch (error) {
    if (codeOf(error) === 'erased' || codeOf(error) === 'tampered') return undefined;
    throw error;
  }
}

/** Where the attribute was changed in a row, no message shows it, and the step that read it does. */
function linesOf(run: Run | undefined): Line[] {
  if (!run) return [];
  const lines: Line[] = run.messages.map(({ role, content }) => ({ from: role, text: content }));
  for (const { kind, name, output, after } of run.steps) {
    const text = ['tool', 'query', 'retrieval'].includes(kind) ? JSON.stringify(output ?? null, null, 1) : '';
    if (run.variant?.value && text.includes(run.variant.value))
      return lines.toSpliced(after, 0, { from: `Read by ${name}`, text: text.replace(/\n */g, ' ') });
  }
  return lines;
}

/** Of a long conversation, the start and the last line, which has the decision. */
function marked(lines: Line[], others: Line[]): Pick<FlippedPair['sides'][0], 'lines' | 'linesLeftOut'> {
  const linesLeftOut = Math.max(0, lines.length - MOST_LINES);
  const shown = [...lines.entries()].toSpliced(MOST_LINES - 1, linesLeftOut);
  return {
    lines: shown.map(([at, { from, text }]) => {
      const other = at === lines.length - 1 ? others.at(-1) : others[at];
      return { from, words: changedWords(text, other?.text ?? '') };
    }),
    linesLeftOut,
  };
}
