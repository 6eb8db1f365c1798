import { badInput } from '../core/errors.ts';
import { quote } from '../core/text.ts';
import { timeOf } from '../ingest/fields.ts';

const MINUTES = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };

/** The time, in milliseconds since 1970, at which something of an age such as `7d` began. Null for other text. */
export function timeAgo(age: string): number | null {
  const [, count, unit] = /^(\d{1,5})([mhdw])$/.exec(age) ?? [];
  return unit ? Date.now() - Number(count) * MINUTES[unit as 'm'] * 60_000 : null;
}

/** From an age, a date or an ISO time. One without a zone is UTC, so that it means the same on every machine. */
export function instantOf(text: string, flag: string): number {
  const day = text.slice(0, 10);
  // Date would read 30 February as a day in March.
  const isDay = new Date(`${day}T00:00Z`).toJSON()?.startsWith(day);
  const time = timeAgo(text) ?? (isDay ? timeOf(text === day ? `${day}T00:00` : text) : null);
  if (time !== null) return time;
  throw badInput(
    `${flag} ${quote(text)} is not an age or a time. Write it as 30m, 12h, 7d, 2w, 2026-01-06 or 2026-01-06T10:00Z.`,
  );
}
