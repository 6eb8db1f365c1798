import { setTimeout as sleep } from 'node:timers/promises';
import type { Recorder } from '../../capture/recorder.ts';
import { badInput } from '../../core/errors.ts';
import type { Step } from '../../core/run.ts';
import type { Span } from '../../core/span.ts';
import { grouped, plural } from '../../core/text.ts';
import { waitingSpans } from '../../ingest/inbox.ts';
import type { Inbox } from '../../store/inbox.ts';
import type { Coverage, TrialOptions } from '../coverage.ts';
import { type Turn, traceIdOf } from '../turn.ts';
import { Graft, type Tree } from './graft.ts';
import type { TraceOptions } from './options.ts';
import { receiveTrace } from './receiver.ts';

const WAIT_MS = 10_000;
/** An agent that failed may be gone, and its run is an error whatever else comes. */
const AFTER_FAILURE_MS = 1000;
const POLL_MS = 25;
const QUIET_MS = 250;
/** Just over the time for which OpenTelemetry's SDKs hold a batch by default. */
const BATCH_MS = 5500;
const MAX_SPANS = 20_000;

/** The spans that a remote agent emits during one trial, kept in its run as steps. */
export class TrialTrace {
  private readonly recorder: Recorder;
  private readonly traceId: string;
  private readonly waitMs: number;
  private readonly inbox: Inbox | undefined;
  /** Its process was told to export at once. */
  private isPrompt = false;
  private url: Promise<string> | undefined;
  private readonly grafts: Graft[] = [];
  /** Each span, with the turn during which it came. */
  private readonly spans = new Map<string, { span: Span; during: Graft }>();
  private readonly deliveries = new Set<number>();
  private lastArrival = 0;

  constructor({ recorder, input }: Turn, { port, waitMs = WAIT_MS }: TraceOptions) {
    this.recorder = recorder;
    this.traceId = traceIdOf(input.threadId);
    this.waitMs = waitMs;
    this.inbox = (recorder.options as TrialOptions).inbox;
    // A turn that hung is not waited for, but keeps the spans that had come.
    recorder.onClose(() => this.join());
    recorder.onCleanup(async () => (this.deliveries.size > 0 ? this.inbox?.remove([...this.deliveries]) : undefined));
    if (port === undefined) return;
    const { url, release } = receiveTrace(port, this.traceId, (spans) => this.take(spans));
    this.url = url;
    recorder.onCleanup(async () => release());
  }

  /** Resolves once spans can arrive. */
  async ready(): Promise<void> {
    if (!(await this.url) && !this.inbox)
      throw badInput('Without a store, no "inquest serve" can hand spans over. Give traces a port: { port: 4318 }.');
  }

  /** Points an OpenTelemetry SDK at this trial's port. The names for traces win over any that the process inherits. */
  async environment(): Promise<Record<string, string>> {
    this.isPrompt = true;
    const url = (await this.url) ?? '';
    return {
      OTEL_EXPORTER_OTLP_ENDPOINT: url,
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${url}/v1/traces`,
      OTEL_EXPORTER_OTLP_TRACES_PROTOCOL: 'http/protobuf',
      OTEL_TRACES_EXPORTER: 'otlp',
      OTEL_BSP_SCHEDULE_DELAY: '50',
    };
  }

  begin(turn: Turn): void {
    this.grafts.push(new Graft(turn));
  }

  /** Waits for the spans of the turn that has just ended, joins them, and says in a gap what is missing. */
  async settle(): Promise<void> {
    const graft = this.grafts.at(-1) as Graft;
    const waitMs = graft.turn.step.error === undefined ? this.waitMs : Math.min(this.waitMs, AFTER_FAILURE_MS);
    const since = performance.now();
    let tree: Tree | undefined;
    for (let known = -1; this.recorder.open; await sleep(POLL_MS)) {
      await this.readInbox();
      if (known !== this.spans.size) tree = this.trees().get(graft);
      known = this.spans.size;
      const now = performance.now();
      // With no span around the turn, nothing marks its last one, which may be in the next batch.
      const isWhole = tree !== undefined && tree.orphans === 0;
      const quietFor = now - Math.max(since, this.lastArrival);
      if (isWhole && quietFor >= QUIET_MS && (this.isPrompt || quietFor >= BATCH_MS || graft.encloses(tree as Tree)))
        break;
      if (now - since >= waitMs) break;
    }
    if (!this.recorder.open) return;
    this.join();
    const when = `for turn ${this.grafts.length} within ${grouped(waitMs)} ms`;
    const hint = this.url ? '' : ' Is "inquest serve" running on this store?';
    if (!tree) this.miss(`The agent sent no spans ${when}.${hint}`);
    else if (tree.orphans > 0)
      this.miss(`The agent sent only part of its spans ${when}: ${plural(tree.orphans, 'span')} had no parent.`);
  }

  /** What the spans can speak for. An agent that traced a kind of call in one turn would have in the others too. */
  coverage(): Coverage {
    const arePresent = this.grafts.every(({ captured }) => captured !== undefined);
    const covers = (kind: keyof Coverage): boolean =>
      arePresent && this.grafts.some(({ captured }) => captured?.[kind]);
    return { tools: covers('tools'), models: covers('models') };
  }

  private take(spans: Span[]): void {
    const during = this.grafts.at(-1);
    for (const span of spans) {
      if (!during || this.spans.has(span.id)) continue;
      if (this.spans.size >= MAX_SPANS) {
        this.miss(`The agent sent over ${grouped(MAX_SPANS)} spans, and the rest were left out.`);
        return;
      }
      this.spans.set(span.id, { span, during });
      this.lastArrival = performance.now();
    }
  }

  private async readInbox(): Promise<void> {
    if (!this.inbox || this.url) return;
    const { spans, deliveries } = await waitingSpans(this.inbox, this.traceId);
    this.take(spans);
    for (const id of deliveries) this.deliveries.add(id);
  }

  /** A span belongs to the turn whose `traceparent` it descends from, and until that is known, to the one it came in. */
  private trees(): Map<Graft, Tree> {
    const trees = new Map<Graft, Tree>();
    const sent = new Map(this.grafts.flatMap((graft) => [...graft.turn.spanIds].map((id) => [id, graft] as const)));
    for (const entry of this.spans.values()) {
      let top = entry;
      // Counted, as parents may form a circle.
      for (let depth = 0; depth < 1000 && this.spans.has(top.span.parentId ?? ''); depth++)
        top = this.spans.get(top.span.parentId ?? '') ?? top;
      const caller = sent.get(top.span.parentId ?? '');
      const tree = trees.get(caller ?? top.during) ?? { spans: [], orphans: 0 };
      trees.set(caller ?? top.during, tree);
      const { span } = entry;
      tree.spans.push(span);
      if (top === entry && !caller && span.parentId !== null) tree.orphans++;
    }
    return trees;
  }

  /** Done afresh each time, as a span of an earlier turn may come late. */
  private join(): void {
    const trees = this.trees();
    const { steps } = this.recorder;
    const parents = new Map(steps.map((step) => [step, steps[step.parent ?? -1]]));
    let order: Step[] = [...steps];
    for (const graft of this.grafts) {
      const tree = trees.get(graft);
      if (tree) order = graft.apply(tree, order, parents);
    }
    steps.length = 0;
    for (const step of order) step.id = steps.push(step) - 1;
    for (const step of steps) step.parent = parents.get(step)?.id ?? null;
  }

  private miss(gap: string): void {
    this.recorder.gap(gap, { hidesPath: true });
  }
}
