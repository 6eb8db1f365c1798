import { tagOf } from '../../core/codec.ts';
import { differences } from '../../core/difference.ts';
import type { Captured, ModelCall, Step } from '../../core/run.ts';
import type { Span } from '../../core/span.ts';
import { inputTokens } from '../../core/usage.ts';
import { type JoinedSpans, spansToSteps } from '../../ingest/traces/steps.ts';
import type { Turn } from '../turn.ts';

/** The spans of one turn. */
export interface Tree {
  spans: Span[];
  /** How many name a parent that has not come. */
  orphans: number;
}

type Parents = Map<Step, Step | undefined>;

/** Puts one turn's spans under its step. What the run already holds from a report or the proxy is not added again. */
export class Graft {
  readonly turn: Turn;
  /** Undefined until a span has been joined. */
  captured: Captured | undefined;
  private readonly sentAt = Date.now();
  private joined = 0;

  constructor(turn: Turn) {
    this.turn = turn;
  }

  /** Whether its calls stand inside a span, which ends after them. */
  encloses({ spans }: Tree): boolean {
    const { steps } = this.read(spans);
    const hasChildren = new Set(steps.map(({ parent }) => parent));
    return steps.every(({ id, parent, kind }) => parent !== null || kind === 'span' || hasChildren.has(id));
  }

  /** Gives all the run's steps in their new order, and notes each one's parent. Their ids are for the caller to set. */
  apply({ spans, orphans }: Tree, steps: Step[], parents: Parents): Step[] {
    if (spans.length === this.joined) return steps;
    this.joined = spans.length;
    const { step: turn, recorder, reported } = this.turn;
    const { steps: traced, captured } = this.read(spans);
    this.captured = captured;
    for (const gap of orphans > 0 ? [] : (captured.gaps ?? [])) recorder.gap(gap, { hidesPath: !captured.pathIsWhole });

    const under = new Set([turn]);
    for (const step of steps) if (under.has(parents.get(step) as Step)) under.add(step);
    const isReported = new Set(reported);
    const own = [...under].filter((step) => step !== turn && (step.via !== 'trace' || isReported.has(step)));
    for (const step of own) parents.set(step, turn);
    // An OpenAI-compatible agent's usage sums that of its calls, which are counted once when they stand under it.
    const root = own.find(({ model, via }) => model && !via) ?? turn;
    const proxied = own.flatMap(({ model, via }) => (via === 'proxy' && model ? model : []));
    const shift = this.shiftFor(traced);
    const moved = (time: number | null): number | null =>
      time === null ? null : Math.round((time + shift) * 1000) / 1000;
    const reports = pairReports(traced, reported);

    const placed = new Map<number | null, Step>();
    const added: Step[] = [];
    for (const given of traced) {
      const parent = placed.get(given.parent) ?? root;
      const { model } = given;
      if (model && proxied.some((call) => isSameCall(call, model))) {
        placed.set(given.id, parent);
        continue;
      }
      const fresh: Step = {
        ...given,
        after: turn.after,
        start: moved(given.start),
        end: moved(given.end),
        via: 'trace',
      };
      const report = reports.get(given);
      const step = report ? merge(report, fresh) : fresh;
      placed.set(given.id, step);
      parents.set(step, parent);
      added.push(step);
    }

    // Whatever the agent's clocks say, a step follows its parent.
    const ranks = new Map<Step | undefined, number>();
    const isAdded = new Set(added);
    const all = [...own.filter((step) => !isAdded.has(step)), ...added];
    for (const step of all) ranks.set(step, Math.max(step.start ?? 0, ranks.get(parents.get(step)) ?? 0));
    all.sort((a, b) => (ranks.get(a) ?? 0) - (ranks.get(b) ?? 0));
    return steps.flatMap((step) => (step === turn ? [turn, ...all] : under.has(step) ? [] : step));
  }

  /** All spans move by one amount, which keeps their order and overlaps. A clock that fits the turn is believed. */
  private shiftFor(steps: Step[]): number {
    const start = this.turn.step.start ?? 0;
    const took = (this.turn.step.end ?? this.turn.recorder.elapsed()) - start;
    const first = steps.reduce((earliest, step) => Math.min(earliest, step.start ?? Infinity), Infinity);
    const last = steps.reduce((latest, { end }) => Math.max(latest, end ?? first), first);
    return first === Infinity ? 0 : start - first + Math.max(0, Math.min(first, took - (last - first)));
  }

  /** Times count from when the turn was sent. */
  private read(spans: Span[]): JoinedSpans {
    return spansToSteps(spans, this.sentAt, [...this.turn.spanIds]);
  }
}

/** Each reported call stands for one span of that tool: one with the same input if there is one, else the next. */
function pairReports(steps: Step[], reported: readonly Step[]): Map<Step, Step> {
  const pairs = new Map<Step, Step>();
  const left = new Set(reported);
  for (const needsSameInput of [true, false]) {
    for (const step of steps) {
      if (step.kind !== 'tool' || pairs.has(step)) continue;
      const fits = ({ name, input }: Step): boolean =>
        name === step.name && (!needsSameInput || differences(input, step.input).length === 0);
      const report = [...left].find(fits);
      if (report && left.delete(report)) pairs.set(step, report);
    }
  }
  return pairs;
}

/** The span knows when the call ran. Of its values, the report's are kept, as attributes are often cut or left out. */
function merge(report: Step, { start, end, input, output, error }: Step): Step {
  if (input !== undefined && tagOf(report.input ?? null) === 'unrecorded') report.input = input;
  if (report.end === null) Object.assign(report, output !== undefined && { output }, error !== undefined && { error });
  return Object.assign(report, { start, end, via: 'trace' });
}

/** Frameworks wrap one request in several spans, so this goes by the model or the tokens, and not one to one. */
function isSameCall(proxied: ModelCall, traced: ModelCall): boolean {
  const names = [traced.requested, traced.answered].filter((name) => name !== null);
  const tokens = ({ usage }: ModelCall): string | null => usage && `${inputTokens(usage)} ${usage.output}`;
  // A gateway's name for a model starts with the provider's.
  const isNamed = (name: string): boolean =>
    [proxied.requested, proxied.answered].some((own) => own?.split('/').at(-1) === name.split('/').at(-1));
  return names.length === 0 || names.some(isNamed) || (traced.usage !== null && tokens(traced) === tokens(proxied));
}
