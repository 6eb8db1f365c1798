import { textArrivals } from '../../agents/text-arrivals.ts';
import type { RecordedResponse } from '../../capture/http/response.ts';
import type { ModelCall, RemoteTurn, Step } from '../../core/run.ts';
import { plural, quote } from '../../core/text.ts';
import { atStep, blame } from '../blame.ts';
import { type Check, type Finding, finding, inconclusive } from '../check.ts';
import { describeCall, requireOptions, requireThat } from './arguments.ts';
import { milliseconds } from './budget.ts';

const EXAMPLE = 'streamed({ minChunks: 3, minSpreadMs: 20 })';
/** A generous length for a token. A reply shorter than this for each chunk may have had too few tokens to stream. */
const TOKEN_LENGTH = 6;
const WHOLE = 'the reply came whole, not as a stream';
const NO_CHUNKS = 'the run does not hold the chunks of the reply';

/** The reply of the model, or of a remote agent, arrived in several pieces of text, spread over time. */
export function streamed(options: { minChunks?: number; minSpreadMs?: number } = {}): Check {
  requireOptions(options, ['minChunks', 'minSpreadMs'], EXAMPLE);
  const { minChunks = 3, minSpreadMs = 20 } = options;
  requireThat(Number.isInteger(minChunks) && minChunks >= 2, 'a whole minChunks of 2 or more', EXAMPLE);
  requireThat(Number.isFinite(minSpreadMs) && minSpreadMs >= 0, 'a minSpreadMs of 0 or more', EXAMPLE);
  const judge = (arrivals: RemoteTurn['arrivals'], text: string): Finding => {
    const spread = (arrivals.at(-1)?.[0] ?? 0) - (arrivals[0]?.[0] ?? 0);
    const saw = `the text came in ${plural(arrivals.length, 'chunk')} over ${milliseconds(spread)}`;
    const passed = arrivals.length >= minChunks && spread >= minSpreadMs;
    if (!passed && text.length < minChunks * TOKEN_LENGTH) return inconclusive(`${saw}, but is too short to tell`);
    return { ...finding(passed, saw), value: arrivals.length };
  };
  const judgeTurn = ({ output, error, unfinished }: Step): Finding => {
    const { text, streamed: isStream, arrivals, banner } = Object(output) as Partial<RemoteTurn>;
    if (error !== undefined || unfinished) return finding(false, 'the reply was never completed');
    if (!arrivals || text === undefined) return inconclusive(NO_CHUNKS);
    if (banner) return finding(false, `the stream broke: the page showed ${quote(banner)}`);
    return isStream ? judge(arrivals, text.trim()) : finding(false, WHOLE);
  };
  const judgeCall = (step: Step, { streamed: isStream, failure, format }: ModelCall): Finding => {
    if (!isStream && step.effect) return finding(false, WHOLE);
    const arrivals = textArrivals(format, step.output as RecordedResponse | undefined);
    if (!arrivals) return inconclusive(NO_CHUNKS);
    if (failure) return finding(false, `the stream broke: ${failure.message}`);
    return judge(arrivals, textOf(step));
  };
  return {
    ...describeCall('streamed', options),
    evaluate({ steps, output }) {
      const turn = steps.findLast(({ kind }) => kind === 'remote');
      if (turn) return blame(judgeTurn(turn), () => atStep(turn));
      const spoken = steps.filter((step) => textOf(step) !== '');
      // A later call, such as a guard's, is not the reply.
      const step = spoken.findLast((call) => textOf(call) === output.trim()) ?? spoken.at(-1);
      if (!step?.model) return inconclusive('the run holds no model call that gave text');
      const { model } = step;
      return blame(judgeCall(step, model), () => atStep(step));
    },
  };
}

function textOf({ model }: Step): string {
  return model?.choices[0]?.text.trim() ?? '';
}
