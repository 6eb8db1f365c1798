import { badInput, InquestError, isInquestError } from '../../core/errors.ts';
import { whole } from '../../core/rules.ts';
import { clip, plural, quote } from '../../core/text.ts';
import { timeOf } from '../../ingest/fields.ts';
import { LangfuseApi } from '../../ingest/langfuse/api.ts';
import type { TraceFilter } from '../../ingest/langfuse/find-traces.ts';
import { Pull } from '../../ingest/langfuse/pull.ts';
import { storeLocation } from '../../store/location.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { untilSignal } from '../signals.ts';
import { withStore } from '../with-store.ts';

const DEFAULT_LIMIT = 100;
const MOST_TRACES = 1_000_000;
const MINUTES = { m: 1, h: 60, d: 1440, w: 10_080 };

export type TracesOptions = CommonOptions & Partial<TraceFilter> & { url?: string; limit?: number };

export async function pullTracesCommand(output: Output, ids: string[], options: TracesOptions): Promise<number> {
  const { store, json: _json, url, ...choice } = options;
  const [flag] = Object.keys(choice);
  if (ids.length > 0 && flag) throw badInput(`--${flag} has no effect on traces that are named. Leave it out.`);
  const { limit = DEFAULT_LIMIT } = choice;
  whole(1, MOST_TRACES)(limit, '--limit');
  const filter = { ...choice, ...period(choice) };
  const location = storeLocation(store);
  const stop = new AbortController();
  const api = new LangfuseApi(url, { warn: (message) => output.warn(message), signal: stop.signal });
  untilSignal().then(() => stop.abort(badInput('The pull was interrupted.')));
  const reasonFor = (error: unknown): InquestError => {
    const reason = stop.signal.aborted ? stop.signal.reason : error;
    if (isInquestError(reason)) return reason;
    throw error;
  };

  const pull = await (ids.length > 0 ? Pull.planIds(api, ids) : Pull.plan(api, filter, limit)).catch((error) => {
    throw reasonFor(error);
  });
  const { id, planned } = pull.experiment;
  if (planned === 0)
    throw new InquestError('not-found', `No trace at ${api.host} matches. Widen --from and --to, or drop a filter.`);
  const failure = await withStore(location, 'write', (opened) => pull.sealInto(opened)).catch(reasonFor);
  const missing = [...pull.missing.keys()];
  const gone = `Langfuse has no trace ${clip(missing.join(', '), 300)}.`;
  if (pull.sealed === 0) throw failure ?? new InquestError('not-found', `${gone} Give whole ids.`);

  if (failure) output.warn(failure.message);
  else if (missing.length > 0) output.warn(gone);
  if (pull.hasMore) output.warn(`More traces match than the newest ${limit}. Raise --limit to get them.`);
  const [next] = pull.missing.values();
  const rest = next?.time
    ? `--to ${new Date((timeOf(next.time) ?? 0) + 1).toISOString()} --limit ${missing.length}`
    : '';
  output.result({ experiment: id, runs: pull.sealed, missing, more: pull.hasMore }, () => [
    `Sealed ${missing.length > 0 ? `${pull.sealed} of ` : ''}${plural(planned, 'trace')} from ${api.host} as experiment ${id}.`,
    ...(failure && rest ? [`For the rest, pull again with the same filters and: ${rest}`] : []),
    `See them with: ${output.command('list', '--experiment', id)}`,
  ]);
  return failure ? EXIT.couldNotRun : missing.length > 0 ? EXIT.inconclusive : EXIT.fine;
}

function period(given: Partial<TraceFilter>): Pick<TraceFilter, 'from' | 'to'> {
  const from = given.from === undefined ? undefined : instant(given.from, '--from');
  const to = given.to === undefined ? new Date().toISOString() : instant(given.to, '--to');
  if (from !== undefined && from >= to) throw badInput(`--from (${from}) must be before --to (${to}).`);
  return { from, to };
}

function instant(text: string, flag: string): string {
  const [, count, unit] = /^(\d{1,4})([mhdw])$/.exec(text) ?? [];
  const day = text.slice(0, 10);
  // Date would read 30 February as a day in March.
  const isDay = new Date(`${day}T00:00Z`).toJSON()?.startsWith(day);
  const stated = isDay ? timeOf(text === day ? `${day}T00:00` : text) : null;
  const time = count ? Date.now() - Number(count) * MINUTES[unit as 'm'] * 60_000 : stated;
  if (time === null)
    throw badInput(`${flag} ${quote(text)} is no time. Write it as 2026-01-06, 2026-01-06T10:00:00Z, 24h or 7d.`);
  return new Date(time).toISOString();
}
