import { ambient, type Frame } from '../../capture/context.ts';
import type { Recorder } from '../../capture/recorder.ts';
import type { StepMessage, Tell } from '../../capture/reported/protocol.ts';
import { ReportedSteps } from '../../capture/reported/steps.ts';
import { decode, snapshot } from '../../core/codec.ts';
import type { Json } from '../../core/json.ts';
import type { AgentInput } from '../agent.ts';
import type { PythonProcess } from './process.ts';

/** How long a run's code has to stop once it is told to. A process in which it does not is taken to hang. */
const GRACE_MS = 2000;

/** One run's part of a Python process. */
export class Session {
  private readonly process: PythonProcess;
  private readonly run: number;
  private steps: ReportedSteps | undefined;
  /** A fork does not wait for the write that it rehearses, and the agent's next query must still come after it. */
  private queries: Promise<unknown> = Promise.resolve();

  constructor(process: PythonProcess, recorder: Recorder) {
    this.process = process;
    this.run = process.join((message, tell) => this.receive(message, tell));
    recorder.onCleanup(() => this.close());
  }

  async turn(frame: Frame, { messages, threadId, vars, setup, signal }: AgentInput<object>): Promise<unknown> {
    const { process, run } = this;
    const { recorder } = frame;
    this.steps ??= new ReportedSteps(frame, ambient.sources);
    this.steps.root = frame;
    // The time that a new process takes over its imports is not the agent's.
    if (!process.isReady) await recorder.pause(() => process.ready);
    recorder.throwIfCancelled();
    const cancel = (): void => process.send({ type: 'cancel', run });
    signal.addEventListener('abort', cancel);
    const input = snapshot({ messages, threadId, vars, setup });
    const guarded = recorder.options.handler !== undefined;
    const { reply } = await process
      .request<{ reply: Json }>({ type: 'turn', run, guarded, input })
      .finally(() => signal.removeEventListener('abort', cancel));
    return decode(reply);
  }

  query<T>(request: object): Promise<T> {
    const result = this.queries.then(() => this.process.request<T>({ ...request, run: this.run }));
    this.queries = result.catch(() => undefined);
    return result;
  }

  private async receive(message: StepMessage, tell: Tell): Promise<void> {
    await this.steps?.receive(message, (verdict) => void this.queries.then(() => tell(verdict)));
  }

  private async close(): Promise<void> {
    const { process, run } = this;
    let timer: NodeJS.Timeout | undefined;
    const hung = await new Promise<boolean>((resolve) => {
      // An answer that came while this process was busy is read before the verdict.
      timer = setTimeout(() => setImmediate(resolve, true), GRACE_MS);
      const closed = (): void => resolve(false);
      process.request({ type: 'close', run }).then(closed, closed);
    });
    clearTimeout(timer);
    process.leave(run, hung);
  }
}
