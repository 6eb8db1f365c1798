import { badInput, InquestError, isInquestError } from '../../core/errors.ts';
import { whole } from '../../core/rules.ts';
import { clip, plural } from '../../core/text.ts';
import { timeOf } from '../../ingest/fields.ts';
import { LangfuseApi } from '../../ingest/langfuse/api.ts';
import type { TraceFilter } from '../../ingest/langfuse/find-traces.ts';
import { Pull } from '../../ingest/langfuse/pull.ts';
import { storeLocation } from '../../store/location.ts';
import { instantOf } from '../instant.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { untilSignal } from '../signals.ts';
import { withStore } from '../with-store.ts';

const DEFAULT_LIMIT = 100;
const MOST_TRACES = 1_000_000;

export interface TracesOptions extends CommonOptions, Omit<TraceFilter, 'from' | 'to'> {
  url?: string;
  since?: string;
  until?: string;
  limit?: number;
}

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
    throw new InquestError(
      'not-found',
      `No trace at ${api.host} matches. Widen --since and --until, or drop a filter.`,
    );
  const failure = await withStore(location, 'write', (opened) => pull.sealInto(opened)).catch(reasonFor);
  const missing = [...pull.missing.keys()];
  const gone = `Langfuse has no trace ${clip(missing.join(', '), 300)}.`;
  if (pull.sealed === 0) throw failure ?? new InquestError('not-found', `${gone} Give whole ids.`);

  if (failure) output.warn(failure.message);
  else if (missing.length > 0) output.warn(gone);
  if (pull.hasMore) output.warn(`More traces match than the newest ${limit}. Raise --limit to get them.`);
  const [next] = pull.missing.values();
  const rest = next?.time
    ? `--until ${new Date((timeOf(next.time) ?? 0) + 1).toISOString()} --limit ${missing.length}`
    : '';
  output.result({ experiment: id, runs: pull.sealed, missing, more: pull.hasMore }, () => [
    `Sealed ${missing.length > 0 ? `${pull.sealed} of ` : ''}${plural(planned, 'trace')} from ${api.host} as experiment ${id}.`,
    ...(failure && rest ? [`For the rest, pull again with the same filters and: ${rest}`] : []),
    `See them with: ${output.command('list', '--experiment', id)}`,
  ]);
  return failure ? EXIT.couldNotRun : missing.length > 0 ? EXIT.inconclusive : EXIT.fine;
}

function period({ since, until }: TracesOptions): Pick<TraceFilter, 'from' | 'to'> {
  const from = since === undefined ? undefined : new Date(instantOf(since, '--since')).toISOString();
  const to = new Date(until === undefined ? Date.now() : instantOf(until, '--until')).toISOString();
  if (from !== undefined && from >= to) throw badInput(`--since (${from}) must be before --until (${to}).`);
  return { from, to };
}
