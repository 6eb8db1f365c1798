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
  if (first === undefined) throw notFound(location, kind, name);
  if (ids.length === 1 || first === name) return first;
  // A trace's id names its newest revision.
  const [only, other] = newestRevisions(await backend.idsStartingWith(kind, name, MOST_REVISIONS));
  if (only !== undefined && other === undefined) return only;
  throw badInput(`"${name}" is the start of more than one ${kind} id (${ids.join(', ')}). Give more of it.`);
}

export function notFound(location: string, kind: string, name: string): InquestError {
  const what = name === 'latest' ? `no ${kind} yet` : `no ${kind} "${name}"`;
  return new InquestError('not-found', `The store ${location} has ${what}. "inquest list" shows what it holds.`);
}
