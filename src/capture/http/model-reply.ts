import { snapshot, tagged } from '../../core/codec.ts';
import type { ModelCall, Step } from '../../core/run.ts';
import type { Recorder } from '../recorder.ts';
import { type Chunk, parseReply, type Reply } from '../wire/index.ts';
import { idOfReply, responseIdIn } from '../wire/side-calls.ts';
import { costOf } from './prices.ts';
import { pathOf, type RecordedRequest } from './request.ts';
import type { RecordedResponse } from './response.ts';

const NOT_SENT = tagged('unrecorded', 'the provider did not send it');

/** Fills in the model call that this response answers, if there is one. */
export function readModelReply(recorder: Recorder, step: Step, status: number, chunks: readonly Chunk[]): void {
  if (step.model) apply(recorder, step, parseReply(step.model.format, status, chunks));
  else readBackgroundReply(recorder, step, status, chunks);
}

/** A response that is made in the background comes in answer to a later request. */
function readBackgroundReply(recorder: Recorder, step: Step, status: number, chunks: readonly Chunk[]): void {
  const id = responseIdIn(pathOf(step));
  if (id === undefined) return;
  const idOf = ({ output }: Step): string | undefined => idOfReply((output as RecordedResponse | undefined)?.body);
  const origin = recorder.steps.findLast((other) => isAwaitingReply(other) && idOf(other) === id);
  const reply = origin && parseReply('openai-responses', status, chunks);
  if (!origin?.model || !reply || !hasEnded(reply)) return;
  const { streamed, firstTokenMs } = origin.model;
  delete origin.model.failure;
  apply(recorder, origin, { ...reply, streamed, firstTokenMs });
}

/** The provider took the request into the background, and no step has fetched its end. */
export function isAwaitingReply({ model, input }: Step): boolean {
  if (model?.format !== 'openai-responses' || model.choices.length === 0) return false;
  return Object((input as RecordedRequest | undefined)?.body).background === true && !hasEnded(model);
}

function hasEnded({ choices: [choice] }: Pick<ModelCall, 'choices'>): boolean {
  return ![null, 'queued', 'in_progress'].includes(choice?.finish ?? null);
}

function apply(recorder: Recorder, step: Step, { providerCalls = [], charges, ...reply }: Reply): void {
  const call = Object.assign(step.model as ModelCall, reply);
  call.cost = costOf(call, (step.input as RecordedRequest).url, recorder.options.prices, charges);
  if (isAwaitingReply(step)) return;
  for (const { name, input, output, error, writes } of providerCalls) {
    const tool = recorder.begin(step, { kind: 'tool', name, input: snapshot(input ?? {}), writes });
    if (error !== undefined) recorder.end(tool, { error: tagged('error', { name: 'Error', message: error }) });
    else recorder.end(tool, { output: output === undefined ? NOT_SENT : snapshot(output) });
  }
}
