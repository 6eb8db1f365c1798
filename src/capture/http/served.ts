import { decode } from '../../core/codec.ts';
import type { Step } from '../../core/run.ts';
import type { Answer } from '../handler.ts';
import type { Recorder } from '../recorder.ts';
import { BodyFeed } from './feed.ts';
import { buildResponse, type RecordedResponse, recordedChunks } from './response.ts';

/** Answers a call from a recorded step: the same status, the same chunks and the same ending. */
export async function serveExchange(
  recorder: Recorder,
  step: Step,
  answer: Answer,
  signal: AbortSignal,
): Promise<Response> {
  const { output, error, model, injected } = answer.step;
  if (injected) step.injected = injected;
  if (model) step.model = model;
  const aborted = new Promise<never>((_resolve, reject) => {
    if (signal.aborted) reject(signal.reason);
    signal.addEventListener('abort', () => reject(signal.reason), { once: true });
  });
  await Promise.race([answer.turn('answer'), aborted]);
  if (recorder.open) recorder.adopt(step, answer.inner);
  recorder.end(step, error === undefined ? { output } : { error });
  if (error !== undefined) throw decode(error);

  const recorded = output as RecordedResponse;
  if (recorded.body === null) return buildResponse(null, recorded);
  const feed = new BodyFeed(signal, () => undefined);
  aborted.catch((reason: unknown) => feed.end({ error: reason }));
  const chunks = recordedChunks(recorded);
  // A body that the agent left unread never ended, so it does not end now either.
  const ends = recorded.ending === 'complete' || recorded.ending === 'error';
  // A client may be done at the last event without waiting for the end, so that event waits its turn too.
  const last = ends ? chunks.splice(-1) : [];
  for (const chunk of chunks) feed.push(chunk);
  if (ends) {
    void answer.turn('finish').then(() => {
      for (const chunk of last) feed.push(chunk);
      feed.end(recorded.error === undefined ? {} : { error: decode(recorded.error) });
    });
  }
  return buildResponse(feed.stream, recorded);
}
