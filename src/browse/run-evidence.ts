import { sha256 } from '../core/hash.ts';
import { canonical, type JsonObject } from '../core/json.ts';
import { fullSetup, type Run } from '../core/run.ts';
import { clip } from '../core/text.ts';
import type { Store } from '../store/store.ts';
import type { Catalog } from './catalog.ts';
import { sqlOf } from './run-steps.ts';
import type { RelatedRuns, RunEvidence } from './schema/run-detail.ts';

const MOST_READS = 200;
const MOST_RELATIVES = 100;

/** What a run was made from, and what its record cannot speak for. */
export async function runEvidence(store: Store, run: Run): Promise<RunEvidence> {
  const { trace, tester } = run;
  const reads = run.steps.flatMap((step) => {
    const { source, access, result } = step.query ?? {};
    if (!result || source === undefined || access !== 'read') return [];
    const { count, fingerprint } = result;
    return { step: step.id, source, sql: clip(sqlOf(step) ?? '', 300), count, fingerprint };
  });
  const attempts = run.experiment === null ? [] : await store.attempts(run.experiment);
  return {
    code: (await store.code(run.code?.hash)) ?? run.code,
    setup: withFingerprint(fullSetup(run)),
    vars: withFingerprint(run.vars),
    reads: reads.slice(0, MOST_READS),
    readCount: reads.length,
    persona: tester?.persona ?? null,
    goalReached: tester?.goalReached ?? null,
    metadata: run.metadata ?? null,
    gaps: gapsOf(run),
    attempts: attempts
      .filter((attempt) => attempt.case === run.case && attempt.trial === run.trial && attempt.id !== run.id)
      .map(({ id, ending }) => ({ id, reason: ending.reason ?? ending.by })),
    trace: trace ? { id: trace.id, revision: trace.revision, revisions: await store.revisions(trace.id) } : null,
    conversation: run.conversation ?? null,
  };
}

/** Its forks, and the runs of its conversation, among which it is itself. */
export function relatedRuns(catalog: Catalog, run: Run): RelatedRuns {
  const sql = `SELECT r.id, r.status, r.time, r.input FROM run_links l JOIN runs r USING (seq)
    WHERE l.link = ? AND l.target = ? ORDER BY l.seq DESC LIMIT ${MOST_RELATIVES}`;
  const linked = (link: string, target = ''): RelatedRuns['forks'] =>
    catalog.all<RelatedRuns['forks'][number]>(sql, link, target).reverse();
  return { forks: linked('forkOf', run.id), conversation: linked('conversation', run.conversation) };
}

function withFingerprint(value: JsonObject): RunEvidence['setup'] {
  return { value, fingerprint: sha256(canonical(value)) };
}

function gapsOf({ captured }: Run): string[] {
  const { tools, models, data, unwrappedTools = [], lost = [], gaps = [] } = captured;
  return [
    ...(tools ? [] : ['Tool calls may be missing, so the absence of one proves nothing.']),
    ...(models ? [] : ['Model calls may be missing, so tokens and cost are not known in full.']),
    ...(data ? [] : ['Data reads may be missing, so a change in the data can go unseen.']),
    ...unwrappedTools.map(
      (name) => `A model selected ${name}, which is not wrapped in tool(): it may have run unseen.`,
    ),
    ...lost.map((part) => `The trace does not hold all of the ${part}.`),
    ...gaps,
  ];
}
