import { snapshot } from '../../core/codec.ts';
import { messageOf } from '../../core/errors.ts';
import { modelCallWith } from '../../core/model-call.ts';
import type { ModelCall, Step } from '../../core/run.ts';
import type { Recorder } from '../recorder.ts';
import type { Chunk, ModelRequest } from '../wire/index.ts';
import { BodyFeed } from './feed.ts';
import { readModelReply } from './model-reply.ts';
import type { RecordedRequest } from './request.ts';
import { buildResponse, describeBody, describeResponse, type RecordedResponse } from './response.ts';

const MAX_BODY_BYTES = 64 * 1024 * 1024;

/** Makes the real call and records it. The body reaches the agent chunk by chunk, as it arrives. */
export async function recordExchange(
  recorder: Recorder,
  step: Step,
  model: ModelRequest | null,
  signal: AbortSignal,
  send: () => Promise<Response>,
): Promise<Response> {
  const sinceRequest = (): number => Math.round((recorder.elapsed() - (step.start ?? 0)) * 1000) / 1000;
  if (model) step.model = unanswered(recorder, step, model);
  const response = await send().catch((error: unknown) => {
    if (step.model && recorder.open) step.model.failure = { code: 'network', message: messageOf(error) };
    recorder.end(step, { error: snapshot(error) });
    throw error;
  });
  const head = { ...describeResponse(response), answeredMs: sinceRequest() };
  let chunks: Chunk[] = [];

  const finish = (ending: RecordedResponse['ending'], error?: unknown): void => {
    if (step.end !== null || !recorder.open) return;
    const body = response.body ? describeBody(chunks, recorder.options.secrets) : { body: null, chunks: [] };
    const output: RecordedResponse = {
      ...head,
      ...body,
      ending,
      ...(ending === 'error' ? { error: snapshot(error) } : {}),
    };
    recorder.end(step, { output });
    readModelReply(recorder, step, response.status, chunks);
    chunks = [];
  };
  if (!response.body) {
    finish('complete');
    return response;
  }
  recorder.onClose(() => finish('open'));

  const reader = response.body.getReader();
  const feed = new BodyFeed(signal, (reason) => {
    finish('cancelled');
    reader.cancel(reason).catch(() => undefined); // It rejects only if the body had already failed.
  });
  // The body is read even if the agent never asks for it, so that the recording is whole.
  const pump = async (): Promise<void> => {
    let size = 0;
    for (let read = await reader.read(); !read.done; read = await reader.read()) {
      size += read.value.length;
      if (size > MAX_BODY_BYTES && step.end === null) {
        recorder.gap(`The response to ${step.name} is over 64 MiB, and only its start was kept.`);
        finish('too-large');
      }
      const recording = step.end === null && recorder.open;
      if (recording) chunks.push({ bytes: new Uint8Array(read.value), at: sinceRequest() });
      feed.push(read.value);
      if (!recording) await feed.caughtUp();
    }
    finish('complete');
  };
  pump().then(
    () => feed.end(),
    (error: unknown) => {
      feed.end({ error });
      finish('error', error);
    },
  );
  return buildResponse(feed.stream, response);
}

function unanswered(recorder: Recorder, step: Step, { format, model }: ModelRequest): ModelCall {
  const bodyOf = ({ input }: Step): string => JSON.stringify((input as RecordedRequest).body);
  const previous = previousCall(recorder.steps, step);
  const retry = previous?.model?.failure && bodyOf(previous) === bodyOf(step) ? ({ retry: true } as const) : {};
  return modelCallWith({ format, requested: model, ...retry });
}

/** The last model call under the same parent. None can have begun before that parent did. */
function previousCall(steps: readonly Step[], { id, parent }: Step): Step | undefined {
  for (let index = id - 1; index > (parent ?? -1); index--) {
    const other = steps[index];
    if (other?.kind === 'model' && other.parent === parent) return other;
  }
  return undefined;
}
