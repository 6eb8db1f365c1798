import type { Check } from '../checks/check.ts';
import type { Run, Step } from '../core/run.ts';
import type { Score } from '../core/score.ts';
import { assertionsOf } from './cases.ts';
import { Scorer, type Scoring } from './scoring.ts';
import type { Case } from './suite.ts';

interface Assertion {
  after: number;
  scorer: Scorer;
  score?: Score;
  /** A copy of the step that its score blames, as it was then. */
  blamed?: Step;
}

/** The checks that a case places between its turns. Each sees the conversation so far, which goes on whatever it finds. */
export class Assertions {
  private readonly assertions: Assertion[];

  constructor(testCase: Case | undefined, scoring: Scoring) {
    const names = new Map<string, number>();
    this.assertions = assertionsOf(testCase).map(({ check, after }) => {
      const name = `${check.name} after turn ${after}`;
      const count = (names.get(name) ?? 0) + 1;
      names.set(name, count);
      const placed: Check = {
        ...check,
        name: count > 1 ? `${name} #${count}` : name,
        evaluate: (run, context) => check.evaluate(run, context),
      };
      return { after, scorer: new Scorer([placed], scoring) };
    });
  }

  scoresFor({ steps }: Run): Score[] {
    return this.assertions.flatMap(({ score, blamed }) =>
      score && blamed ? renumbered(score, blamed, steps) : (score ?? []),
    );
  }

  async prepare(): Promise<void> {
    for (const { scorer } of this.assertions) await scorer.prepare();
  }

  /**
   * Runs those that come before the case's turn with the index `next`. One that could not tell yet is asked again
   * each time, until it can or the conversation is over.
   */
  async before(next: number, soFar: () => Run): Promise<void> {
    let run: Run | undefined;
    for (const assertion of this.assertions) {
      const { after, scorer, score } = assertion;
      if (after > next || (score && score.outcome !== 'inconclusive')) continue;
      run ??= soFar();
      assertion.score = { ...((await scorer.score(run)).at(-1) as Score), at: run.messages.length };
      const blamed = run.steps.find(({ id }) => id === assertion.score?.blame?.step);
      assertion.blamed = blamed && { ...blamed };
    }
  }

  /** The same for a conversation that is over. */
  async afterwards(run: Run): Promise<void> {
    const given = run.harness?.given ?? 1;
    const later = run.messages.flatMap(({ role }, index) => (role === 'user' && index >= given ? index : []));
    for (const [count, index] of later.entries())
      await this.before(run.tester?.parts[count + 1] ?? count + 1, () => upTo(run, index));
    if (run.ending.by === 'finished') await this.before(Infinity, () => run);
  }
}

/** A span that comes late is put among the steps of its turn, which moves those after it. */
function renumbered({ blame, ...score }: Score, blamed: Step, steps: Step[]): Score {
  const alike = steps.filter(
    ({ kind, name, start }) => kind === blamed.kind && name === blamed.name && start === blamed.start,
  );
  const now = alike.length === 1 ? alike[0] : alike.find(({ id }) => id === blamed.id);
  if (now) return { ...score, blame: { ...blame, step: now.id } };
  return blame?.message === undefined ? score : { ...score, blame: { message: blame.message } };
}

function upTo(run: Run, count: number): Run {
  const messages = run.messages.slice(0, count);
  const steps = run.steps.filter(({ after }) => after < count);
  const durationMs = steps.reduce((latest, { end }) => Math.max(latest, end ?? 0), 0);
  return { ...run, messages, steps, durationMs, output: messages.at(-1)?.content ?? '', ending: { by: 'finished' } };
}
