import { decode, snapshot } from '../core/codec.ts';
import type { Step } from '../core/run.ts';
import { type Frame, outside, within } from './context.ts';
import type { Answer } from './handler.ts';
import type { Recorder, StepStart } from './recorder.ts';

/** Records `work` as a step, with whatever it does as that step's children. A handler may answer in its place. */
export function runStep<T>(frame: Frame, start: StepStart, work: (step: Step) => T): T {
  const { recorder } = frame;
  const step = recorder.begin(frame.step, start);
  const answer = recorder.options.handler?.started(step);
  if (answer) return serve(recorder, step, answer) as T;

  const settle = (result: Pick<Step, 'output' | 'error'>, give: () => unknown): unknown => {
    const replacement = recorder.open ? recorder.options.handler?.settled(step, result) : undefined;
    if (replacement) return serve(recorder, step, replacement);
    recorder.end(step, result);
    return give();
  };
  const succeed = (value: unknown): unknown =>
    settle(value === undefined ? {} : { output: snapshot(value) }, () => value);
  const fail = (error: unknown): unknown =>
    settle({ error: snapshot(error) }, () => {
      throw error;
    });

  let value: unknown;
  try {
    value = within({ recorder, step }, () => {
      const result = work(step);
      // A query builder only runs once it is awaited, and that must happen inside this step.
      return isThenable(result) ? Promise.resolve(result) : result;
    });
  } catch (error) {
    return fail(error) as T;
  }
  if (!isThenable(value)) return succeed(value) as T;
  step.async = true;
  return value.then(succeed, fail) as T;
}

/** A step at a leaf: real I/O, which replay substitutes. */
export function runEffect<T>(frame: Frame, start: StepStart, perform: (step: Step) => T): T {
  return runStep(frame, { ...start, effect: true }, (step) => outside(() => perform(step)));
}

function serve(recorder: Recorder, step: Step, answer: Answer): unknown {
  const { output, error, query, model, mocked, injected, types } = answer.step;
  const give = (): unknown => {
    Object.assign(step, query && { query }, model && { model }, mocked && { mocked }, injected && { injected });
    if (types) step.types = types;
    if (recorder.open) recorder.adopt(step, answer.inner);
    recorder.end(step, error === undefined ? { output } : { error });
    if (error !== undefined) throw decode(error);
    return output === undefined ? undefined : decode(output);
  };
  if (!answer.step.async) return give();
  step.async = true;
  return answer.turn('answer').then(give);
}

export function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as PromiseLike<unknown> | undefined)?.then === 'function';
}
