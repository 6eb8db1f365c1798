import type { Recorder, StepStart } from '../capture/recorder.ts';
import { snapshot, tagged } from '../core/codec.ts';
import { randomHex, sha256 } from '../core/hash.ts';
import { isJsonObject, type Json } from '../core/json.ts';
import type { RemoteTurn, Step } from '../core/run.ts';
import { TRIAL_TRACE_PREFIX } from '../core/span.ts';
import { quote } from '../core/text.ts';
import type { AgentInput } from './agent.ts';
import { parseReport } from './json-path.ts';
import type { PageResponses } from './response-ids.ts';

/** One message to a remote agent, and what has come back so far. */
export class Turn {
  readonly recorder: Recorder;
  readonly step: Step;
  readonly input: AgentInput;
  /** The output of the step. It is kept even if the turn fails or never ends. */
  readonly seen: RemoteTurn & PageResponses = { text: '', streamed: false, arrivals: [] };
  /** The tool calls that the agent reported. */
  readonly reported: Step[] = [];
  /** The span ids that were sent in a `traceparent`. */
  readonly spanIds = new Set<string>();

  constructor(recorder: Recorder, step: Step, input: AgentInput) {
    this.recorder = recorder;
    this.step = step;
    this.input = input;
  }

  get message(): string {
    return this.input.messages.at(-1)?.content ?? '';
  }

  /** An agent that keeps its own history must not be told it again. */
  messages(stateful: boolean | undefined): AgentInput['messages'] {
    const { messages } = this.input;
    return stateful ? messages.slice(-1) : messages;
  }

  /** Milliseconds since the turn began. */
  elapsed(): number {
    return this.recorder.elapsed() - (this.step.start ?? 0);
  }

  /** The reply as it now stands. Changes at one instant, such as the events of one network read, are one arrival. */
  show(text: string, at = this.elapsed()): void {
    const isNews = text.trim() !== '' && text.trim() !== this.seen.text.trim();
    this.seen.text = text;
    if (isNews) this.noteArrival(at);
  }

  /** Looks only at the piece: comparing the whole text each time would cost the square of its length. */
  append(piece: string, at = this.elapsed()): void {
    this.seen.streamed = true;
    this.seen.text += piece;
    if (piece.trim() !== '') this.noteArrival(at);
  }

  private noteArrival(at: number): void {
    const { arrivals, text } = this.seen;
    const ms = Math.round(at * 1000) / 1000;
    if (arrivals.at(-1)?.[0] === ms) arrivals.pop();
    arrivals.push([ms, text.length]);
  }

  /** The agent's words, for an error. They are redacted before they are shortened: half a secret is not recognised. */
  quote(text: string): string {
    return quote(this.recorder.options.secrets.redactText(text), 300);
  }

  /** Begins a step under this turn. */
  begin(start: StepStart): Step {
    this.recorder.throwIfCancelled();
    return this.recorder.begin(this.step, start);
  }

  /** Records a tool call that the agent says it made, at the time of the report. Frameworks differ in the names of its parts. */
  reportTool(report: Json): void {
    const { recorder } = this;
    if (!recorder.open) return;
    const fields = isJsonObject(report) ? report : { name: report };
    const call = isJsonObject(fields.function) ? { ...fields, ...fields.function } : fields;
    const first = (...names: string[]) => names.map((name) => call[name]).find((value) => value !== undefined);
    const name = first('name', 'toolName', 'tool');
    if (typeof name !== 'string' || name === '') {
      recorder.gap(`The agent reported a tool call without a name: ${this.quote(JSON.stringify(snapshot(report)))}`, {
        hidesPath: true,
      });
      return;
    }
    const written = typeof call.arguments === 'string' ? parseReport(call.arguments) : undefined;
    const given = written ?? first('input', 'arguments', 'args');
    const input = given === undefined ? tagged('unrecorded', 'not reported') : snapshot(given);
    const step = this.begin({ kind: 'tool', name, input, writes: call.writes !== false });
    this.reported.push(step);
    // Without a result the step stays unfinished: it may have failed.
    const output = first('output', 'result');
    if (call.error) recorder.end(step, { error: snapshot(call.error) });
    else if (output !== undefined) recorder.end(step, { output: snapshot(output) });
  }

  /** A W3C trace context with a new span id. Spans that the agent exports can be joined to the run by its trace id. */
  traceparent(): string {
    const id = randomHex(8);
    this.spanIds.add(id);
    return `00-${traceIdOf(this.input.threadId)}-${id}-01`;
  }

  idHeaders(correlationHeader = 'x-correlation-id'): Record<string, string> {
    return { [correlationHeader.toLowerCase()]: this.input.threadId, traceparent: this.traceparent() };
  }
}

const PAUSES = {};

/** For time that is not the agent's. Adapters that work side by side take turns, as pauses cannot overlap. */
export function offTheClock<T>(recorder: Recorder, work: () => Promise<T>): Promise<T> {
  const queue = recorder.resource(PAUSES, () => ({ last: Promise.resolve() as Promise<unknown> }));
  const result = queue.last.then(() => recorder.pause(work));
  queue.last = result.catch(() => undefined);
  return result;
}

export function traceIdOf(threadId: string): string {
  return (TRIAL_TRACE_PREFIX + sha256(threadId)).slice(0, 32);
}
