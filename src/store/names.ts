import { badInput, InquestError } from '../core/errors.ts';
import { newestRevisions } from '../core/span.ts';
import type { Backend } from './backend.ts';

export const MOST_REVISIONS = 10_000;

/** The id that a user means by an id, a unique prefix of one, or `latest`. */
export async function resolveId(
  backend: Backend,
  location: string,
  kind: 'run' | 'experiment' | 'audit',
  name: string,
): Promise<string> {
  if (name === '') throw notFound(location, kind, name);
  const ids = name === 'latest' ? await backend.newestIds(kind, 1) : await backend.idsStartingWith(kind, name, 4);
  const [first] = ids;
  if (first === undefined) throw (await mixUp(backend, kind, name)) ?? notFound(location, kind, name);
  if (ids.length === 1 || first === name) return first;
  // A trace's id names its newest revision.
  const [only, other] = newestRevisions(await backend.idsStartingWith(kind, name, MOST_REVISIONS));
  if (only !== undefined && other === undefined) return only;
  throw badInput(`"${name}" is the start of more than one ${kind} id (${ids.join(', ')}). Give more of it.`);
}

/** The ids of runs and of experiments look alike. */
async function mixUp(backend: Backend, wanted: string, name: string): Promise<InquestError | undefined> {
  const other = wanted === 'run' ? 'experiment' : 'run';
  if (wanted === 'audit' || (await backend.idsStartingWith(other, name, 1)).length === 0) return undefined;
  return new InquestError(
    'not-found',
    other === 'run'
      ? `"${name}" is a run, not an experiment. "inquest show ${name}" names its experiment.`
      : `"${name}" is an experiment, not a run. "inquest list --experiment ${name}" shows its runs.`,
  );
}

export function notFound(location: string, kind: string, name: string): InquestError {
  const what = name === 'latest' ? `no ${kind} yet` : `no ${kind} "${name}"`;
  return new InquestError('not-found', `The store ${location} has ${what}. "inquest list" shows what it holds.`);
}
