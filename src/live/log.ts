import { snapshotFields } from '../capture/evidence.ts';
import { sqlFacts } from '../capture/sources/sql.ts';
import { encode } from '../core/codec.ts';
import { badInput, InquestError } from '../core/errors.ts';
import { fingerprint, fingerprintEncoded } from '../core/fingerprint.ts';
import { isObject } from '../core/json.ts';
import type { Query, Row, Run, Step } from '../core/run.ts';
import type { Score } from '../core/score.ts';
import { Secrets } from '../core/secrets.ts';
import { storeLocation } from '../store/location.ts';
import { runPayload, scoresPayload } from '../store/payloads.ts';
import { openStore, type ScoredRun, type Store } from '../store/store.ts';
import { applicationStore } from './application.ts';
import { type Subject, subjectIds } from './subject.ts';

export interface Interaction<Setup = unknown> {
  id: string;
  /** Whatever names the code, such as a commit. */
  codeVersion: string;
  setup: Setup;
  /** The query that gave the rows. */
  query: string;
  rows: readonly unknown[];
  /** The id of the person whom it is about, by which `inquest erase` finds the run. */
  subject?: Subject;
  /** Default: `INQUEST_STORE`, else `.inquest`. */
  store?: string;
}

export type LoggedInteraction<Setup = unknown> = Omit<Interaction<Setup>, 'rows' | 'subject' | 'store'> & {
  dataHash: string;
};

/** Seals one interaction with the rows that it rested on. Logging an id twice throws. */
export function logInteraction<Setup>(interaction: Interaction<Setup>): Promise<LoggedInteraction<Setup>> {
  return log('logInteraction', interaction, []);
}

/** As `logInteraction`, with a failed `ethics` score attached. */
export function logEthicalFailure<Setup>(
  interaction: Interaction<Setup> & { reason?: string },
): Promise<LoggedInteraction<Setup>> {
  const reason = interaction?.reason ?? 'logged as an ethical failure';
  return log('logEthicalFailure', interaction, [{ check: 'ethics', outcome: 'fail', reason }]);
}

/** Whether `currentRows` are the rows that the run read, in any order unless its query ordered them. */
export async function verifyReproducibility(
  id: string,
  currentRows: readonly unknown[],
  options: { store?: string } = {},
): Promise<boolean> {
  if (!Array.isArray(currentRows))
    throw badInput('verifyReproducibility() takes an id and an array of rows. For no rows, pass [].');
  const location = storeLocation(options.store);
  const store = await openStore(location, 'read').catch((error: unknown) => {
    throw error instanceof InquestError && error.code === 'not-found' ? unknownId(id, location) : error;
  });
  const found = await store.run(String(id)).finally(() => store.close());
  if (!found) throw unknownId(id, location);
  const read = onlyRead(found);
  return fingerprint(currentRows, { ordered: read.ordered }) === read.result?.fingerprint;
}

export function onlyRead({ run: { id, steps } }: ScoredRun): Query {
  const reads = steps.flatMap(({ query }) => (query?.access === 'read' && query.result ? query : []));
  const [read] = reads;
  if (!read || reads.length > 1)
    throw badInput(`Run "${id}" made ${reads.length} reads, not one. Compare its data with "inquest drift ${id}".`);
  return read;
}

function unknownId(id: string, location: string): InquestError {
  return new InquestError('not-found', `Nothing was logged as "${id}" in ${location}. Check the id and the store.`);
}

/** From another process, whose fingerprints are of the rows before it took its secrets out of them. */
interface Reported {
  store: Store;
  ordered: string;
  unordered: string;
}

export async function log<Setup>(
  caller: string,
  interaction: Interaction<Setup>,
  scores: Score[],
  reported?: Reported,
): Promise<LoggedInteraction<Setup>> {
  const { id, codeVersion, setup, query, rows } = Object(interaction) as Interaction<Setup>;
  for (const [field, value] of Object.entries({ id, codeVersion, query })) {
    if (typeof value !== 'string' || (field === 'id' && (value === '' || !value.isWellFormed())))
      throw badInput(`${caller}() needs ${field} as text.`);
  }
  if (!Array.isArray(rows)) throw badInput(`${caller}() needs rows as an array. For no rows, pass [].`);
  const subjects = subjectIds(caller, interaction.subject);

  const kept = encode(rows, 'rows') as Row[];
  const { ordered } = sqlFacts(query, 'postgres');
  const dataHash = reported?.[ordered ? 'ordered' : 'unordered'] ?? fingerprintEncoded(kept, ordered);
  const read: Step = {
    ...{ id: 0, parent: null, kind: 'query', name: 'logged', after: 0, start: null, end: null },
    input: { sql: query, params: [] },
    query: {
      source: 'logged',
      access: 'read',
      tables: [],
      ordered,
      keys: [],
      result: { fingerprint: dataHash, count: kept.length, rows: kept },
    },
  };
  const run: Run = {
    ...{ id, origin: 'log', name: caller, experiment: null, case: null, category: null, trial: null },
    ...{ startedAt: new Date().toISOString(), durationMs: null, vars: {}, messages: [], output: '' },
    code: { version: codeVersion },
    setup: snapshotFields(isObject(setup) ? setup : setup === undefined ? {} : { value: setup }),
    steps: [read],
    captured: { tools: false, models: false, data: true },
    ending: { by: 'unknown' },
  };
  const secrets = Secrets.fromEnvironment();
  const sheet = scores.length > 0 ? [scoresPayload(id, secrets.redact(scores))] : [];
  const payload = runPayload({ ...secrets.redact(run), id, ...(subjects.length > 0 && { subjects }) });
  const store = reported?.store ?? (await applicationStore(storeLocation(interaction.store)));
  if (!(await store.append(payload, ...sheet)))
    throw new InquestError(
      'duplicate',
      `"${id}" is already logged, and a sealed run cannot be replaced. Use a new id.`,
    );
  return { id, codeVersion, setup, query, dataHash };
}
