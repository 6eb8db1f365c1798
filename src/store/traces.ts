import { revisionId, type Span } from '../core/span.ts';
import type { Backend } from './backend.ts';
import { isBlank } from './erased.ts';
import { commitmentOf } from './ledger.ts';
import { readSpansBody } from './payloads.ts';

/** What has been sealed of a trace. */
export interface SealedTrace {
  /** The newest one; 0 when there is none. */
  revision: number;
  /** The spans that the newest revision was made from, and how many revisions brought them. */
  spans: Span[];
  parts: number;
  /** Of those spans as they are stored, in characters. */
  length: number;
  erased: boolean;
}

export async function sealedTrace(backend: Backend, traceId: string): Promise<SealedTrace> {
  const prefix = revisionId(traceId, 0).slice(0, -1);
  const ids = await backend.idsStartingWith('spans', prefix, Number.MAX_SAFE_INTEGER);
  const trace: SealedTrace = { revision: ids.length, spans: [], parts: 0, length: 0, erased: false };
  for (let id = ids.length > 0 ? revisionId(traceId, ids.length) : undefined; id !== undefined; trace.parts++) {
    const stored = await backend.get('spans', id);
    if (!stored || isBlank(stored)) return { ...trace, erased: true };
    // The run of a damaged revision is left as it is, for `verify` to report, and the trace goes on in a new one.
    if (commitmentOf(stored.salt, stored.body) !== stored.commitment) return { ...trace, spans: [], parts: 0 };
    const { spans, replaces } = readSpansBody(stored.body);
    trace.spans = [...spans, ...trace.spans];
    trace.length += stored.body.length;
    id = replaces;
  }
  return trace;
}
