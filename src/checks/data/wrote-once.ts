import { ambient } from '../../capture/context.ts';
import { clip, plural, suggestion } from '../../core/text.ts';
import { atStep, blame } from '../blame.ts';
import { type Check, finding, inconclusive } from '../check.ts';
import { describeCall, isText, requireThat } from '../invariants/arguments.ts';
import { firstFew } from '../invariants/json-reply.ts';
import { findSource } from './database.ts';
import { traceWrites, type Write } from './writes.ts';

/** Exactly one statement changed rows and was committed: in any source, in one source, or in one of its tables. */
export function wroteOnce(source?: string, table?: string): Check {
  const valid = table === undefined ? source === undefined || isText(source) : isText(source) && isText(table);
  requireThat(valid, 'nothing, a source, or a source and a table', "wroteOnce('shop', 'refunds')");
  const target = table?.toLowerCase().split('.').at(-1);
  const place = source === undefined ? '' : ` to ${table ?? source}`;
  return {
    ...describeCall('wroteOnce', source, table),
    evaluate({ steps, captured }) {
      const queried = steps.flatMap(({ query }) => query?.source ?? []);
      if (queried.length === 0 && (!captured.data || ambient.sources.size === 0))
        return inconclusive('the run holds no queries from a source()');
      if (source !== undefined && !queried.includes(source)) findSource(source);
      const all = traceWrites(steps).filter((write) => source === undefined || write.source === source);
      const writes = all.filter((write) => target === undefined || (write.table ?? target) === target);
      const certain = writes.filter(({ fate, rows }) => fate === 'committed' && rows !== undefined);
      const doubt = doubtOf(writes) ?? (captured.data ? captured.gaps?.[0] : 'not all queries were captured');
      const listed = firstFew(certain.map(({ sql, rows = 0 }) => `${clip(sql, 80)} (${plural(rows, 'row')})`));
      const saw = `the run made ${plural(certain.length, 'write')}${place}`;
      if (doubt && certain.length < 2) return inconclusive(`${saw} for certain; ${doubt}`);
      const undone = writes.filter(({ fate }) => fate === 'rolled back').length;
      const hint =
        target && writes.length === 0
          ? suggestion(
              target,
              all.flatMap((write) => write.table ?? []),
            )
          : '';
      const reason = `${saw}${listed && `: ${listed}`}${undone > 0 ? `; ${undone} rolled back` : ''}${hint && `.${hint}`}`;
      return blame({ ...finding(certain.length === 1, reason), value: certain.length }, () => atStep(certain[1]));
    },
  };
}

function doubtOf(writes: readonly Write[]): string | undefined {
  const write = writes.find(({ fate, rows }) => fate === 'open' || (fate === 'committed' && rows === undefined));
  if (!write) return undefined;
  const sql = clip(write.sql, 80);
  return write.fate === 'open' ? `the transaction of ${sql} never ended` : `the driver gave no row count for ${sql}`;
}
