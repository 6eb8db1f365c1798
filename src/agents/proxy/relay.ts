import { buildResponse } from '../../capture/http/response.ts';

const WINDOW_BYTES = 256 * 1024;

/**
 * Carries one response's body to the client. The recorder between the two ends reads as fast as it can, so the
 * upstream's end is held back here until the client has taken its share.
 */
export class Relay {
  private ahead = 0;
  private resume: (() => void) | undefined;

  fromUpstream(response: Response): Response {
    const reader = response.body?.getReader();
    if (!reader) return response;
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      while (this.ahead > WINDOW_BYTES) {
        await new Promise<void>((resolve) => {
          this.resume = resolve;
        });
      }
      const { done, value } = await reader.read();
      if (done) return controller.close();
      this.ahead += value.length;
      controller.enqueue(value);
    };
    const cancel = (reason: unknown): Promise<void> => reader.cancel(reason);
    return buildResponse(new ReadableStream({ pull, cancel }, { highWaterMark: 0 }), response);
  }

  /** A body that breaks must not look whole, so the client's connection is broken too. */
  toClient(body: ReadableStream<Uint8Array>, hangUp: () => void, onEnd: () => void): ReadableStream<Uint8Array> {
    const reader = body.getReader();
    const pull = async (controller: ReadableStreamDefaultController<Uint8Array>): Promise<void> => {
      const read = await reader.read().catch(() => undefined);
      if (!read || read.done) {
        onEnd();
        return read ? controller.close() : hangUp();
      }
      this.ahead -= read.value.length;
      this.resume?.();
      controller.enqueue(read.value);
    };
    const cancel = (reason: unknown): Promise<void> => reader.cancel(reason).then(onEnd, onEnd);
    return new ReadableStream({ pull, cancel }, { highWaterMark: 0 });
  }
}
