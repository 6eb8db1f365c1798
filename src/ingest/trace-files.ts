import type { Secrets } from '../core/secrets.ts';
import type { Span } from '../core/span.ts';
import type { ScoredRun } from './dialect.ts';
import { type Place, problem } from './entry.ts';
import { type Layout, layoutOf, readRequests } from './otlp/files.ts';
import { traceToRun } from './traces/to-run.ts';

export interface Rejections {
  rejectedSpans: number;
  /** Where the first of them is, and why it was rejected. */
  reason: string;
}

/**
 * The OTLP files of one import. A trace may be spread over them, so a first reading counts each trace's spans, and
 * the second holds a trace only until its last span has come.
 */
export class TraceFiles {
  private readonly layouts = new Map<string, Layout>();
  private readonly spanCounts = new Map<string, number>();

  get traceCount(): number {
    return this.spanCounts.size;
  }

  has(file: string): boolean {
    return this.layouts.has(file);
  }

  /** Undefined for a file that is not OTLP. */
  async add(file: string): Promise<Partial<Rejections> | undefined> {
    const layout = await layoutOf(file);
    if (!layout) return undefined;
    this.layouts.set(file, layout);
    let [taken, rejectedSpans] = [0, 0];
    let first: { place: Place; reason: string } | undefined;
    for await (const { spans, rejected, reason, place } of readRequests(file, layout)) {
      for (const { traceId } of spans) this.spanCounts.set(traceId, (this.spanCounts.get(traceId) ?? 0) + 1);
      taken += spans.length;
      rejectedSpans += rejected;
      if (reason) first ??= { place, reason };
    }
    if (taken === 0 && first)
      throw problem(
        first.place,
        `${first.reason}. No span in the file can be read. Correct the sender, and export again.`,
      );
    if (taken === 0) throw problem({ file }, 'the file holds no spans. Export it again with at least one trace.');
    return first ? { rejectedSpans, reason: problem(first.place, first.reason).message } : {};
  }

  /** One run for each trace, with the trace's id as its case. */
  async *runs(secrets: Secrets): AsyncGenerator<ScoredRun> {
    const open = new Map<string, Span[]>();
    // Redacting comes first, while an attribute's name can still show that its value is a secret.
    const runOf = (id: string, spans: Span[]): ScoredRun => {
      const { run, scores } = traceToRun(secrets.redact(spans));
      return { run: { ...run, case: id }, scores };
    };
    for (const [file, layout] of this.layouts) {
      for await (const request of readRequests(file, layout)) {
        for (const span of request.spans) {
          const spans = open.get(span.traceId) ?? [];
          open.set(span.traceId, spans);
          if (spans.push(span) !== this.spanCounts.get(span.traceId)) continue;
          open.delete(span.traceId);
          yield runOf(span.traceId, spans);
        }
      }
    }
    // Only a file that changed between the readings leaves any.
    for (const [id, spans] of open) yield runOf(id, spans);
  }
}
