import { badInput } from '../../core/errors.ts';
import { isRemote, type Run } from '../../core/run.ts';
import { type Outcome, outcomeOf } from '../../core/score.ts';
import { plural } from '../../core/text.ts';
import type { ScoredRun, Store } from '../../store/store.ts';
import { label } from '../divergence.ts';
import { type DataChange, stepChangeId } from '../fork/world.ts';
import { attribute, narrowData } from './attribute.ts';
import type { Report } from './job.ts';
import { type Bench, CLOCK, type Factor, Lab, type Setting } from './lab.ts';
import { checkOutOldCode, commitChanges } from './old-code.ts';
import { exceeds, isSteady, type Rate, Trials } from './trials.ts';
import { versionChanges, versionsIn } from './versions.ts';

export type Cause = 'code' | 'setup' | 'data' | 'several' | 'noise' | 'none' | 'unknown';

interface Conclusion {
  cause: Cause;
  /** The cause with its evidence, in a sentence. */
  reason: string;
  /** The factors behind it. A model version counts as setup. */
  factors?: Factor[];
  /** The changes of data that matter. */
  rows?: string[];
}

export interface Explanation extends Conclusion {
  recordedOutcome: Outcome;
  /** Null where it could not be compared. */
  differences: Record<Factor, string[] | null>;
  /** Today with those factors as they were or those changes of data undone, and how many of its forks failed as the run did, or passed as it did. */
  swaps: { restored: Factor[]; undone: string[]; same: number; runs: number; obstacle?: string }[];
  notes: string[];
  spend: Lab['spent'];
}

const NOW: Setting = { restored: [] };

/** Says why a run's outcome is not what it is today, by swapping one factor at a time between then and now. */
export async function explain(store: Store, recorded: ScoredRun, bench: Bench, repeats: number): Promise<Explanation> {
  const inquiry = new Inquiry(store, recorded, bench, repeats);
  try {
    return inquiry.explanation(await inquiry.conclude());
  } finally {
    inquiry.lab.oldCode?.remove();
  }
}

class Inquiry {
  readonly lab: Lab;
  private readonly store: Store;
  private readonly recorded: ScoredRun;
  private readonly bench: Bench;
  private readonly repeats: number;
  private readonly differences: Explanation['differences'] = { code: null, setup: null, model: null, data: null };
  private readonly notes: string[] = [];
  /** Factors that differ and can be put back, and those that cannot. */
  private readonly factors: Factor[] = ['data'];
  private readonly lost: Factor[] = [];
  private dataChanges: DataChange[] = [];
  private trials: Trials;

  constructor(store: Store, recorded: ScoredRun, bench: Bench, repeats: number) {
    this.store = store;
    this.recorded = recorded;
    this.bench = bench;
    this.repeats = repeats;
    this.lab = new Lab(bench);
    this.trials = this.trialsAgainst(Object.fromEntries(recorded.scores.map(({ check, outcome }) => [check, outcome])));
  }

  async conclude(): Promise<Conclusion> {
    const { run, scores } = this.recorded;
    await this.compareCodeAndSetup();
    if (isRemote(run)) return unknown('the agent is remote, so nothing inside it can be swapped');
    if (!this.trials.recordedFailed && outcomeOf(scores) !== 'pass') {
      const [attempt] = (await this.lab.replay({ restored: this.factors })).attempts;
      if (scores.length > 0 || !attempt?.reproduced || attempt.obstacle)
        return unknown('the run neither passed nor failed, so there is nothing to explain');
      this.notes.push(`the run has no scores, so the suite's checks judged its replay: ${attempt.outcome}`);
      this.trials = this.trialsAgainst(attempt.scores);
    }
    await this.compareModelAndData();

    const { trials, factors } = this;
    let [then, now] = [await trials.rate({ restored: factors }), await trials.rate(NOW)];
    if (now.obstacle) return unknown(`it cannot be run as of today: ${now.obstacle}`);
    if (then.obstacle) return unknown(`it cannot be run as it was: ${then.obstacle}`);
    const isClear = then.same === then.runs && now.same === 0;
    if (!isClear && (!isSteady(then) || !isSteady(now) || this.takesChances || then.same === 0))
      [then, now] = [await trials.closerRate(then.setting), await trials.closerRate(NOW)];
    if (isClear || exceeds(then, now, 0.01)) return this.nameFactor(then, now);
    if (then.same === then.runs && now.same === now.runs)
      return { cause: 'none', reason: `it still ${this.does(now)} today` };
    return then.same === 0 && now.same === 0 ? this.unrepeatable(then) : this.noise(then, now);
  }

  explanation(conclusion: Conclusion): Explanation {
    const named = new Map(this.dataChanges.map(({ id, description }) => [id, description]));
    const swaps = [...this.trials.rates.values()]
      .filter(({ setting, runs }) => !setting.undo || runs >= this.repeats)
      .map(({ setting: { restored, undo = [] }, ...rate }) => ({
        restored,
        undone: undo.map((id) => named.get(id) ?? id),
        ...rate,
      }));
    const { differences, notes } = this;
    const recordedOutcome =
      this.trials.recordedFailed && this.recorded.scores.length === 0 ? 'fail' : outcomeOf(this.recorded.scores);
    return { ...conclusion, recordedOutcome, differences, swaps, notes, spend: this.lab.spent };
  }

  private async compareCodeAndSetup(): Promise<void> {
    const { run } = this.recorded;
    const today = await this.lab.replay({ restored: ['setup', 'data'] });
    if (today.broken) throw badInput(today.attempts[0]?.obstacle ?? 'The suite could not be run.');
    const sealed = await this.store.code(run.code?.hash);
    const { setup } = today.changes;
    const code = today.changes.code ?? (await commitChanges(sealed, this.bench.suite));
    Object.assign(this.differences, { code, setup });
    this.lab.setup = today.setup;
    if (setup?.length) this.factors.unshift('setup');
    if (code?.length === 0) return;
    const old = checkOutOldCode(sealed, this.bench.suite, this.bench.databases, run.origin === 'suite');
    if (typeof old === 'string') {
      this.lost.push('code');
      this.notes.push(`the old code cannot be run, as ${old}`);
      return;
    }
    this.lab.oldCode = old;
    const listed = (code ?? []).filter((change) => !change.startsWith('uncommitted changes'));
    const others = old.changedFiles.filter((file) => !listed.some((change) => change.startsWith(`${file} `)));
    if (others.length > 0) this.differences.code = [...listed, ...others.map((file) => `${file} changed`)];
    this.factors.unshift('code');
    if (code?.includes('the lockfile changed')) this.notes.push("the old code ran with today's packages");
  }

  /** Only running shows these: which version answers now, and what the sources hold. */
  private async compareModelAndData(): Promise<void> {
    const { lab, repeats, factors } = this;
    const { run } = this.recorded;
    const recorded = versionsIn(run.steps);
    // A retrieval or an opaque tool holds code as well as data. Only what it gives under the old code and setup is data.
    const opaque = run.steps.filter(
      ({ kind, effect, writes }) => effect && !writes && (kind === 'tool' || kind === 'retrieval'),
    );
    if (opaque.length > 0) {
      const { unchangedReads, dataChanges } = await lab.sample(
        { restored: factors.filter((factor) => factor !== 'data') },
        1,
      );
      const changed = opaque.filter((step) => dataChanges.some(({ id }) => id === stepChangeId(step)));
      lab.reads = { rerun: unchangedReads, changed: changed.map(({ name }) => name) };
    }
    let then = await lab.sample({ restored: factors }, repeats);
    const down = then.attempts[0]?.obstacle;
    if (!lab.offline && down?.startsWith('the model could not be reached')) {
      this.notes.push(`${down}; its recorded replies were used`);
      lab.offline = true;
      then = await lab.sample({ restored: factors }, repeats);
    }
    const changesIn = ({ attempts }: Report): string[] => [
      ...new Set(attempts.flatMap(({ versions }) => versionChanges(recorded, versions))),
    ];
    this.differences.model = lab.offline && Object.keys(recorded).length > 0 ? null : changesIn(then);
    if (this.differences.model?.length) {
      const pinned = await lab.sample({ restored: [...factors, 'model'] }, repeats);
      const isBack = changesIn(pinned).length === 0 && !pinned.attempts[0]?.obstacle;
      (isBack ? factors : this.lost).push('model');
      if (!isBack) this.notes.push('the provider no longer answers with the old model version');
    }

    const now = await lab.sample(NOW, repeats);
    const isData = ({ id }: DataChange): boolean => !lab.reads.rerun?.includes(id);
    const seen = [...then.dataChanges, ...now.dataChanges].filter(isData);
    const isBlind = now.attempts[0]?.obstacle !== undefined && seen.length === 0;
    this.differences.data = isBlind ? null : seen.map(({ description }) => description);
    // A read that today's path no longer reaches may have changed unseen, and the time always has.
    const unseen = otherReads(run)
      .filter(isData)
      .filter(({ id }) => !seen.some((change) => change.id === id));
    this.dataChanges = [...seen, ...unseen, { id: CLOCK, description: `time has passed since ${run.startedAt}` }];
  }

  private async nameFactor(then: Rate, now: Rate): Promise<Conclusion> {
    const { factors, restored, eachSuffices } = await attribute(this.trials, this.factors, then, now);
    const overall = `as it was it ${this.does(then)}, and today ${now.same} of ${now.runs}`;
    const [only] = factors;
    if (!only) return unknown(`${overall}, but swapping one factor at a time does not single any out`);
    if (!restored) {
      const reason = `${factors.join(' and ')}: ${eachSuffices ? 'restoring any one of them is enough' : 'they matter together'}; ${overall}`;
      return {
        cause: factors.every((factor) => factor === 'setup' || factor === 'model') ? 'setup' : 'several',
        factors,
        reason,
      };
    }
    const evidence = (what: string, rate: Rate, it = 'it'): string =>
      `with ${what} restored it ${this.does(rate)}, without ${it} ${now.same} of ${now.runs}`;
    if (only !== 'data') {
      const what = { code: 'the old code', setup: 'the old setup', model: 'the old model version' }[only];
      return {
        cause: only === 'code' ? 'code' : 'setup',
        factors,
        reason: `${this.listed(only)}; ${evidence(what, restored)}`,
      };
    }
    const few = await narrowData(this.trials, this.dataChanges, then, now);
    if (!few && !this.differences.data?.length)
      return unknown(`${overall}, but no change in its data accounts for that`);
    if (!few)
      return { cause: 'data', factors, reason: `${this.listed('data')}; ${evidence('the recorded data', restored)}` };
    const inside = this.recorded.run.steps.find(
      (step) =>
        step.kind !== 'query' && step.kind !== 'http' && few.changes.some(({ id }) => id === stepChangeId(step)),
    );
    if (inside && this.lost.includes('code'))
      return unknown(
        `${label(inside)} gives another result, through its data or its code, and the old code cannot be run`,
      );
    const rows = few.changes.map(({ description }) => description);
    const areRows = few.changes.every(({ id }) => id !== CLOCK && !id.startsWith('step '));
    const what =
      rows.length === 1 ? (areRows ? 'that row' : 'that') : `those ${plural(rows.length, areRows ? 'row' : 'change')}`;
    return {
      cause: 'data',
      factors,
      rows,
      reason: `${rows.join('; ')}; ${evidence(what, few.rate, rows.length === 1 ? 'it' : 'them')}`,
    };
  }

  /** With all that can be put back, it does not do what it did. */
  private async unrepeatable(then: Rate): Promise<Conclusion> {
    const setting = { restored: this.factors };
    const [replayed] = (await this.lab.replay(setting)).attempts;
    const seen = `with ${this.factors.join(', ')} restored it ${this.does(then)}`;
    if (!replayed || !this.trials.isSame(replayed)) {
      const suspect = this.lost.includes('code')
        ? 'the code differs, and the old code cannot be run'
        : 'something that the run does not record has changed';
      return unknown(`${seen}; ${suspect}`);
    }
    const offline = `${seen}, but does with the recorded model replies and random numbers`;
    if (this.lost.includes('model'))
      return {
        cause: 'setup',
        factors: ['model'],
        reason: `${this.listed('model')}, which is the only difference left; ${offline}`,
      };
    const { attempts } = await this.lab.sample(setting, then.runs);
    return new Set(attempts.map(({ chance }) => chance)).size > 1
      ? { cause: 'noise', reason: `${offline}, which vary from run to run` }
      : unknown(`${offline}: either that was rare, or the model has changed without changing its name`);
  }

  private noise(then: Rate, now: Rate): Conclusion {
    const rates = `unchanged it ${this.does(then)}, and today ${now.same} of ${now.runs}`;
    const hasChanged = Object.values(this.differences).some((list) => list?.length);
    // Too rare to tell whether a change has ended it, or too frequent today to be the same thing.
    const isOpen = (hasChanged && (now.same === 0 || then.same === then.runs)) || exceeds(now, then, 0.01);
    return isOpen ? unknown(`${rates}; more --repeats may settle it`) : { cause: 'noise', reason: rates };
  }

  private get takesChances(): boolean {
    return this.recorded.run.steps.some(
      ({ kind, name }) => name === 'random' || (kind === 'model' && !this.lab.offline),
    );
  }

  private trialsAgainst(scores: Record<string, Outcome>): Trials {
    return new Trials((setting, repeats) => this.lab.sample(setting, repeats), scores, this.repeats);
  }

  private does({ same, runs }: Rate): string {
    return `${this.trials.recordedFailed ? 'fails' : 'passes'} ${same} of ${runs}`;
  }

  private listed(factor: Factor): string {
    const list = this.differences[factor] ?? [];
    return list.slice(0, 3).join('; ') + (list.length > 3 ? `; and ${list.length - 3} more` : '');
  }
}

function unknown(reason: string): Conclusion {
  return { cause: 'unknown', reason };
}

/** The recorded reads that are no queries. */
function otherReads({ steps }: Run): DataChange[] {
  return steps
    .filter(
      ({ kind, effect, writes }) => kind === 'http' || (effect && !writes && (kind === 'tool' || kind === 'retrieval')),
    )
    .map((step) => ({ id: stepChangeId(step), description: `${label(step)} gives another result` }));
}
