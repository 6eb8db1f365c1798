import type { Run } from '../../core/run.ts';
import { AGENT_CHECK, currentScores, outcomeOf, type Score } from '../../core/score.ts';
import { clip, plural, suggestion } from '../../core/text.ts';
import { someOf } from '../../gate/objection.ts';
import type { Side } from '../../stats/sequential.ts';
import type { Feed } from '../../store/feed.ts';
import { intact, type Selection, selectedRun } from '../selection.ts';
import type { Observation, Result } from './decide.ts';
import { tiesOf, valuesOf } from './variant.ts';

export interface Split extends Record<Side, string> {
  by: string;
}

interface Seen {
  seq: number;
  id: string;
  values: string[];
  ties: string[];
  crashed: boolean;
  scores: Score[];
}

/** What the ledger says of the selected runs. Nothing that was said in them is kept. */
export class Traffic {
  private readonly feed: Feed;
  private readonly selection: Selection;
  private readonly split: Split;
  /** By trace where there is one, so that a new revision takes the place of the old. */
  private readonly runs = new Map<string, Seen>();
  private readonly byId = new Map<string, Seen>();
  private position = 0;

  constructor(feed: Feed, selection: Selection, split: Split) {
    this.feed = feed;
    this.selection = selection;
    this.split = split;
  }

  /** Reads what has been sealed since the last call, and says whether there was anything. */
  async catchUp(): Promise<boolean> {
    const from = this.position;
    const head = await this.feed.head();
    while (this.position < head) {
      const { changes, position } = await this.feed.after(this.position, ['run', 'scores', 'erasure']);
      for (const change of changes) {
        if (change.kind === 'run') this.addRun(change.seq, selectedRun(change, this.selection));
        else if (change.kind === 'scores') this.addScores(change.parentId, intact(change)?.scores);
        else this.forget(new Set(intact(change)?.entries));
      }
      this.position = position;
    }
    return this.position > from;
  }

  /** Why there is nothing to compare, if a variant has no run. It may be mistyped, so this lists what there is. */
  absence(): string | undefined {
    const { by, control, candidate } = this.split;
    const seen = new Set([...this.runs.values()].flatMap(({ values }) => values));
    if (this.runs.size === 0)
      return 'There are no production runs to compare. Check --since and --name, or give an --experiment.';
    if (seen.size === 0)
      return `None of ${plural(this.runs.size, 'run')} has a "${by}". Give --by model, version, name, or a key of the runs' setup, vars or metadata.`;
    const missing = [control, candidate].find((value) => !seen.has(value));
    if (missing === undefined) return undefined;
    const others = [...seen].filter((value) => value !== control && value !== candidate);
    const listed = someOf(
      [...seen].map((value) => clip(value)),
      20,
    );
    return `No run has the ${by} "${missing}". Those seen are ${listed}.${suggestion(missing, others)}`;
  }

  observations(): Observation[] {
    return [...this.runs.values()].flatMap((run) => {
      const [side, other] = this.sidesOf(run);
      return side && !other ? { side, ties: run.ties, result: resultOf(run) } : [];
    });
  }

  /** Runs that count for neither side, and may hide something. */
  notes(): string[] {
    const runs = [...this.runs.values()];
    const both = runs.filter((run) => this.sidesOf(run).length > 1).length;
    const nameless = runs.filter(({ values, crashed }) => crashed && values.length === 0).length;
    return [
      ...(both > 0 ? [`${plural(both, 'run')} had both values, and counted for neither side`] : []),
      ...(nameless > 0
        ? [`${plural(nameless, 'run')} crashed with no ${this.split.by}, and counted for neither side`]
        : []),
    ];
  }

  private sidesOf({ values }: Seen): Side[] {
    return (['control', 'candidate'] as const).filter((side) => values.includes(this.split[side]));
  }

  private addRun(seq: number, run: Run | undefined): void {
    if (!run) return;
    const key = run.experiment === null && run.trace ? `trace ${run.trace.id}` : run.id;
    const values = valuesOf(run, this.split.by);
    const crashed = run.ending.by === 'error' || run.ending.by === 'timeout';
    const seen = { seq, id: run.id, values, ties: tiesOf(run), crashed, scores: [] };
    this.byId.delete(this.runs.get(key)?.id ?? '');
    this.runs.set(key, seen);
    this.byId.set(run.id, seen);
  }

  private addScores(id: string | null, scores: Score[] = []): void {
    const run = this.byId.get(id ?? '');
    const bare = scores.map(({ check, outcome }) => ({ check, outcome, reason: '' }));
    if (run) run.scores = currentScores([...run.scores, ...bare]);
  }

  private forget(entries: Set<number>): void {
    for (const [key, { seq, id }] of this.runs) if (entries.has(seq) && this.runs.delete(key)) this.byId.delete(id);
  }
}

function resultOf({ crashed, scores }: Seen): Result {
  if (crashed || scores.some(({ check, outcome }) => check === AGENT_CHECK && outcome === 'error')) return 'crashed';
  const outcome = outcomeOf(scores);
  return scores.length === 0 || outcome === 'error' || outcome === 'inconclusive' ? 'unknown' : outcome;
}
