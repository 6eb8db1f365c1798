import type { Run, Step } from '../core/run.ts';
import { isByPosition } from '../suite/pins/same-arguments.ts';
import { isObserved, parsed, spoken } from './observed.ts';

export interface CommonGround {
  runs: [Run, Run];
  /** What could not be compared. */
  notes: string[];
  /** Finding no difference would mean nothing. */
  isEmpty: boolean;
}

/** Two runs, less what only one of them could show: that would be a difference in how they were watched. */
export function commonGround(first: Run, second: Run): CommonGround {
  const observed = [first, second].filter((run) => isObserved(run) && run.origin !== 'log');
  const silent = observed.filter(({ messages }) => messages.length === 0);
  const blind = observed.filter(({ captured }) => !captured.tools);
  const notes = [
    ...silent.map(({ id }) => `run ${id} does not hold what was said`),
    ...blind.map(({ id }) => `run ${id} does not show its tool calls`),
  ];
  const isEmpty = silent.length > 0;
  const isAlike =
    first.captured.tools === second.captured.tools &&
    !first.harness === !second.harness &&
    !first.trace === !second.trace;
  if (observed.length === 0 || (observed.length === 2 && isAlike)) return { runs: [first, second], notes, isEmpty };

  const callsOf = ({ steps }: Run): Step[] => (blind.length > 0 ? [] : steps.filter(({ kind }) => kind === 'tool'));
  const narrowed = (run: Run, other: Run): Run => ({
    ...run,
    messages: isEmpty ? [] : spoken(run.messages),
    steps: callsOf(run).map((step) => {
      const input = parsed(step.input) ?? null;
      const twin = callsOf(other).find((call) => call.name === step.name && isByPosition(input, call.input ?? null));
      const after = isEmpty ? 0 : spoken(run.messages.slice(0, step.after)).length;
      return { ...step, after, input: twin?.input ?? input, output: parsed(step.output) };
    }),
  });
  notes.push('the runs were captured in different ways, so only what both show of messages and tool calls is compared');
  return { runs: [narrowed(first, second), narrowed(second, first)], notes, isEmpty };
}
