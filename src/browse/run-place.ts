import type { Message, Run, Step } from '../core/run.ts';
import { AGENT_CHECK, MODEL_CHECK, type Score } from '../core/score.ts';
import { literalPattern } from '../core/text.ts';
import { errorOf } from './run-steps.ts';
import type { Place } from './schema/run-detail.ts';

/** Anything shorter can match by chance. */
const SHORTEST_MATCH = 8;
const MOST_QUOTATIONS = 10;

/** Where a score's fault lies, as far as the evidence says. Where it leaves a choice, there is no place. */
export function placeOf(run: Run, score: Score): Place | undefined {
  if (score.outcome === 'pass' || score.outcome === 'skipped') return undefined;
  const { messages, steps } = run;
  const quotations = quotationsIn(score.reason);
  const atMessage = (message: number): Omit<Place, 'by'> => {
    const quotation = quotations.map((each) => each.exec(messages[message]?.content ?? '')?.[0]).find(Boolean);
    return { message, ...(quotation && { quotation }) };
  };

  const { step = -1, message = -1 } = score.blame ?? {};
  if (steps[step] || messages[message])
    return { by: 'check', ...(steps[step] && { step }), ...(messages[message] && atMessage(message)) };
  if (score.at && messages[score.at - 1]) return { by: 'position', ...atMessage(score.at - 1) };
  const fatal = score.check === AGENT_CHECK || score.check === MODEL_CHECK ? fatalStep(run, score.reason) : undefined;
  if (fatal) return { by: 'ending', step: fatal.id };
  // A comparison may be quoting the other run, and a counterfactual audit its altered ones.
  const quoted = score.peer || score.decision !== undefined ? undefined : quotedReply(messages, quotations);
  return quoted === undefined ? undefined : { by: 'quotation', ...atMessage(quoted) };
}

/** The one step that the run hung in, or whose error it ended with. A parent that only passed it on does not count. */
export function fatalStep({ steps, ending }: Run, reason = ''): Step | undefined {
  const told = `${reason}\n${ending.reason ?? ''}`;
  const suspects = steps.filter((step) => {
    if (ending.by === 'timeout') return step.unfinished;
    const error = errorOf(step)?.replace(/^\w*Error: /, '') ?? '';
    return error.length >= SHORTEST_MATCH && told.includes(error);
  });
  const parents = new Set(suspects.map(({ parent }) => parent));
  const innermost = suspects.filter(({ id }) => !parents.has(id));
  return innermost.length === 1 ? innermost[0] : undefined;
}

/** A reason quotes on one line, and cuts what is long. */
function quotationsIn(reason: string): RegExp[] {
  return [...reason.matchAll(/["“]([^"“”]*)["”]/g)]
    .map(([, words = '']) => words.replace(/^…|…$/g, '').slice(0, 1000).trim())
    .filter((words) => words.length >= SHORTEST_MATCH)
    .slice(0, MOST_QUOTATIONS)
    .map((words) => new RegExp(literalPattern(words).replace(/\s+/g, '\\s+')));
}

/** Words that only the user or a tool said are what a check missed in the reply, not where the agent went wrong. */
function quotedReply(messages: readonly Message[], quotations: readonly RegExp[]): number | undefined {
  const found = new Set<number>();
  for (const quotation of quotations) {
    const [only, other] = messages.flatMap(({ content }, index) => (quotation.test(content) ? index : []));
    if (only !== undefined && other === undefined && messages[only]?.role === 'assistant') found.add(only);
  }
  return found.size === 1 ? [...found][0] : undefined;
}
