import { MATCHING_VERSION } from '../../capture/evidence.ts';
import { type Message, type Run, type Step, wasCutShort } from '../../core/run.ts';
import { isObserved, spoken } from '../../reproduce/observed.ts';

/**
 * The run as its last turn alone, with what came before as `given` history. The candidate plays only that turn, so the
 * original must get neither credit nor blame for earlier ones. Undefined where there is no user message to answer.
 */
export function lastTurn(run: Run): Run | undefined {
  const { messages, harness } = run;
  const isUser = ({ role }: Message): boolean => role === 'user';
  if (!isObserved(run) && !messages.slice(harness?.given).some(isUser)) return messages.some(isUser) ? run : undefined;

  // A log may end with a goodbye that nothing answered.
  const end = wasCutShort(run) ? messages.length : messages.findLastIndex(({ role }) => role === 'assistant') + 1;
  const cut = messages.slice(0, end).findLastIndex(isUser) + 1;
  if (cut === 0) return undefined;
  const opening = spoken(messages.slice(0, cut));
  const replies = spoken(messages.slice(cut, end));
  const steps = run.steps.filter(({ after }) => after >= cut);
  const ids = new Map<number | null, number>(steps.map(({ id }, index) => [id, index]));
  const moved = (step: Step, id: number): Step => ({
    ...step,
    id,
    parent: ids.get(step.parent) ?? null,
    after: opening.length + spoken(messages.slice(cut, step.after)).length,
  });
  const hadEarlierTurns = run.steps.some(({ after, kind }) => after < cut && kind !== 'span');
  return {
    ...run,
    harness: {
      threadId: '',
      loadedAt: run.startedAt ?? '',
      settings: {},
      matching: MATCHING_VERSION,
      ...harness,
      given: opening.length,
    },
    messages: [...opening, ...replies],
    output: replies.at(-1)?.content ?? '',
    steps: steps.map(moved),
    durationMs: hadEarlierTurns || (!run.trace && opening.length > 1) ? null : run.durationMs,
  };
}
