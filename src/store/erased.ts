import { InquestError } from '../core/errors.ts';
import type { Experiment } from '../core/experiment.ts';
import { sha256 } from '../core/hash.ts';
import type { Run } from '../core/run.ts';
import { ERASED_CHECK, type Score } from '../core/score.ts';
import type { AuditRow, Backend, RunRow } from './backend.ts';
import type { Erasure } from './payloads.ts';
import { sealed } from './sealed.ts';

export type IndexColumns = Omit<NonNullable<AuditRow['payload']>, 'salt' | 'body'>;

/** Blank is what a row shows. It is erased only if an erasure lists it. */
export function isBlank({ salt, body }: { salt: string; body: string }): boolean {
  return salt === '' && body === '';
}

/** All that is left of a blank payload. */
export function remainsOf(seq: number, columns: IndexColumns): string {
  const { kind, id, parent, parentKind, parentId, trial, subjects } = columns;
  return JSON.stringify([seq, kind, id, parent !== null, parentKind, parentId, columns.case, trial, subjects]);
}

export function hashOfRemains(erasureId: string, remains: readonly string[]): string {
  return sha256([erasureId, ...remains].join('\n'));
}

/** Finds the erasure behind a blank payload. Erasures are read when one is first met, and never otherwise. */
export class Erasures {
  private readonly backend: Backend;
  private readonly bySeq = new Map<number, Erasure>();

  constructor(backend: Backend) {
    this.backend = backend;
  }

  async of(seq: number): Promise<Erasure> {
    if (!this.bySeq.has(seq)) await this.load();
    const erasure = this.bySeq.get(seq);
    if (erasure) return erasure;
    throw new InquestError('tampered', `Entry ${seq} was blanked, and no erasure lists it. Run "inquest verify".`);
  }

  private async load(): Promise<void> {
    for (const id of await this.backend.newestIds('erasure', Number.MAX_SAFE_INTEGER)) {
      const stored = await this.backend.get('erasure', id);
      if (!stored) continue;
      const erasure = JSON.parse(sealed(stored)) as Erasure;
      for (const seq of erasure.entries) this.bySeq.set(seq, erasure);
    }
  }
}

/** What a verdict counts in the place of an erased run. */
export function standIn(
  { seq, id, trial }: RunRow,
  experiment: Experiment,
  { cases }: Erasure,
): { run: Run; scores: Score[] } {
  const caseId = experiment.plan?.cases[cases[seq] ?? -1]?.id ?? null;
  return {
    run: {
      ...{ id, name: experiment.name, experiment: experiment.id, case: caseId, category: null, trial },
      ...{ startedAt: null, durationMs: null, code: null, setup: {}, vars: {}, messages: [], output: '', steps: [] },
      origin: experiment.origin === 'import' ? 'import' : 'suite',
      captured: { tools: false, models: false, data: false },
      ending: { by: 'unknown' },
    },
    scores: [{ check: ERASED_CHECK, outcome: 'inconclusive', reason: 'the run was erased' }],
  };
}
