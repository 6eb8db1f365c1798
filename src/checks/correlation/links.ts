export interface TableLink {
  source: string;
  table: string;
  /** The column with the id. By default, one with a usual name, such as `correlation_id`. */
  correlationColumn?: string;
  /** The column with the time. By default, one with a usual name, such as `created_at`. */
  timeColumn?: string;
}

/** Where a transaction's id must be found. */
export interface Places {
  header?: string;
  logs: { file: string; field?: string }[];
  rows: TableLink[];
  audit: TableLink[];
}

export interface Link {
  kind: 'run' | 'header' | 'log' | 'rows' | 'audit' | 'suite';
  /** Which header, file or table. */
  place: string | null;
  /** `unknown` could not be looked at, and `not-checked` was never asked for. */
  status: 'present' | 'missing' | 'unknown' | 'not-checked';
  reason: string;
}

/** One thing that happened. */
export interface Moment {
  /** Nanoseconds since 1970, where its time is known. */
  at: bigint | undefined;
  kind: Link['kind'] | 'step';
  place: string;
  text: string;
}

export interface Sighting {
  link: Link;
  moments: Moment[];
}

/** The most moments that are kept of one file or table. */
export const MAX_MOMENTS = 1000;

export function sighting(
  where: Pick<Link, 'kind' | 'place'>,
  status: Link['status'],
  reason: string,
  moments: Moment[] = [],
): Sighting {
  return { link: { ...where, status, reason }, moments };
}

/** A link that is known to be missing settles it, whatever could not be looked at. A run alone links to nothing. */
export function verdictOn(links: readonly Link[]): 'pass' | 'fail' | 'inconclusive' {
  if (links.some(({ status }) => status === 'missing')) return 'fail';
  if (links.some(({ status }) => status === 'unknown')) return 'inconclusive';
  return links.some(({ kind, status }) => kind !== 'run' && status === 'present') ? 'pass' : 'inconclusive';
}

export function linkName({ kind, place }: Link): string {
  return place === null ? kind : `${kind} ${place}`;
}
