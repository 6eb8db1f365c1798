import { isUtf8 } from 'node:buffer';
import { snapshot, verbatim } from '../../core/codec.ts';
import { badInput } from '../../core/errors.ts';
import type { Json } from '../../core/json.ts';
import { type Frame, within } from '../context.ts';
import { capture } from '../http/fetch.ts';
import { buildResponse } from '../http/response.ts';
import type { BeginRequest, End, Head, Tell } from './protocol.ts';

const BODILESS = [204, 205, 304];

/** An HTTP call that another process makes. To the fetch capture, that process is the network. */
export class ReportedExchange {
  /** What the agent is to get: the real response, a recorded one, or a fault. */
  private readonly response: Promise<Response>;
  private readonly url: string;
  private reader: ReadableStreamDefaultReader<Uint8Array> | undefined;
  private network: { resolve(response: Response): void; reject(error: unknown): void } | undefined;
  private body: ReadableStreamDefaultController<Uint8Array> | undefined;
  /** A fault needs the whole real response before it can say what the agent gets. */
  private relays = false;
  private hasHead = false;

  constructor(frame: Frame, { method, url, headers, body }: BeginRequest, tell: Tell) {
    this.url = url;
    const bytes = Buffer.from(body, 'base64');
    const init = { method, headers, body: bytes.length === 0 ? null : isUtf8(bytes) ? bytes.toString() : bytes };
    const send = (): Promise<Response> =>
      new Promise((resolve, reject) => {
        this.network = { resolve, reject };
        // The step has only just begun, so it is the last.
        this.relays = frame.recorder.steps.at(-1)?.injected !== undefined;
        tell(this.relays ? { do: 'run', relay: true } : { do: 'run' });
      });
    this.response = within(frame, () => capture(send, url, init)).then((response) => {
      this.reader = response.body?.getReader();
      return response;
    });
    void this.settled().then(() => (this.network ? undefined : this.respond(tell)));
  }

  async head({ status, statusText, headers }: Head): Promise<void> {
    if (this.hasHead) throw badInput('The response has a head already.');
    this.hasHead = true;
    const start = (controller: ReadableStreamDefaultController<Uint8Array>): void => {
      this.body = controller;
    };
    const stream = BODILESS.includes(status) ? null : new ReadableStream({ start });
    const head = { status, statusText, type: 'basic', url: this.url, redirected: false };
    this.network?.resolve(buildResponse(stream, { ...head, headers: Object.fromEntries(new Headers(headers)) }));
    if (!this.relays) await this.settled();
  }

  async chunk(data: string): Promise<void> {
    if (!this.hasHead) throw badInput('A chunk came before the head of its response.');
    this.body?.enqueue(Buffer.from(data, 'base64'));
    await this.recorded();
  }

  async end({ error, cancelled }: End): Promise<void> {
    const { body } = this;
    this.body = undefined;
    if (cancelled) return this.reader?.cancel().catch(() => undefined);
    const failure = error === undefined ? undefined : failureOf(error);
    if (!this.hasHead) {
      this.network?.reject(failure ?? new Error('no response was reported'));
      return this.settled();
    }
    if (failure) body?.error(failure);
    else body?.close();
    await this.recorded();
  }

  /** The next part of a response that is not the real one. After a relay, the first part is its head. */
  async read(tell: Tell): Promise<void> {
    if (this.relays) {
      this.relays = false;
      return this.respond(tell);
    }
    try {
      const piece = (await this.reader?.read())?.value;
      tell(piece ? { do: 'chunk', data: Buffer.from(piece).toString('base64') } : { do: 'return' });
    } catch (error) {
      tell({ do: 'raise', error: snapshot(error) });
    }
  }

  private respond(tell: Tell): Promise<void> {
    return this.response.then(
      ({ status, statusText, headers }) => tell({ do: 'respond', status, statusText, headers: [...headers] }),
      (error: unknown) => tell({ do: 'raise', error: snapshot(error) }),
    );
  }

  private async settled(): Promise<void> {
    await this.response.catch(() => undefined);
  }

  /** What went in has been recorded once it comes out. The agent has it already. */
  private async recorded(): Promise<void> {
    if (!this.relays) await this.reader?.read().catch(() => undefined);
  }
}

function failureOf(error: Json): object {
  // A cancellation or time-out in Python has a name, and often no message.
  const { name, message } = Object(Object(error).value);
  return { ...verbatim(error), message: message || name };
}
