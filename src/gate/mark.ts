import { badInput, InquestError } from '../core/errors.ts';
import { newId } from '../core/hash.ts';
import { Secrets } from '../core/secrets.ts';
import { quote } from '../core/text.ts';
import { type Mark, markPayload } from '../store/payloads.ts';
import type { Store } from '../store/store.ts';

/** Seals a person's word on a score. It changes no outcome and no verdict. The caller vouches for `actor`. */
export async function markScore(
  store: Store,
  request: Pick<Mark, 'run' | 'check' | 'outcome' | 'expected' | 'actor'> & { note?: string | undefined },
): Promise<Mark> {
  const { check, outcome, expected, actor } = request;
  if (expected !== outcome && expected !== 'pass' && expected !== 'fail')
    throw badInput('A score that is wrong should have been pass or fail. Say which in "expected".');
  const { run, scores } = await store.findRun(request.run);
  const score = scores.find((each) => each.check === check);
  if (!score) throw new InquestError('not-found', `Run ${run.id} has no score of the check ${quote(check)}.`);
  if (score.outcome !== outcome) {
    throw new InquestError(
      'duplicate',
      `The run was scored again: ${quote(check)} now says ${score.outcome}, not ${outcome}. Look at it again.`,
    );
  }
  const note = Secrets.fromEnvironment().redactText(request.note?.trim() ?? '');
  // Marks are ordered by their times, and this one must stand even if the clock was moved back.
  const earlier = (await store.marks(run.id)).filter((each) => each.check === check);
  const markedAt = new Date(
    Math.max(Date.now(), ...earlier.map((each) => Date.parse(each.markedAt) || 0)),
  ).toISOString();
  const mark = { id: newId(), run: run.id, check, outcome, expected, note, actor, markedAt };
  if (await store.append(markPayload(mark))) return mark;
  throw new InquestError('erased', `Run ${run.id} was erased meanwhile, so it takes no mark.`);
}
