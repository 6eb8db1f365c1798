import { percent, plural } from '../../src/core/text.ts';

export { percent, plural };

/** What stands for a figure that is not known. It is never shown as zero. */
export const UNKNOWN = 'unknown';

export function count(value: number | null | undefined): string {
  return value === null || value === undefined ? UNKNOWN : value.toLocaleString('en');
}

export function intervalText([low, high]: [number, number]): string {
  return `${percent(low)} to ${percent(high)}`;
}

export function dollars(value: number | null | undefined): string {
  if (value === null || value === undefined) return UNKNOWN;
  return `$${value.toLocaleString('en', value > 0 && value < 1 ? { maximumSignificantDigits: 3 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 })}`;
}

export function duration(ms: number | null | undefined): string {
  if (ms === null || ms === undefined) return UNKNOWN;
  if (ms < 999.5) return `${ms < 10 ? Number(ms.toFixed(1)) : Math.round(ms)} ms`;
  return ms < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${(ms / 60_000).toFixed(1)} min`;
}

/** In the reader's own time zone. */
export function dateTime(time: string | number): string {
  const date = new Date(time);
  return Number.isNaN(date.getTime())
    ? UNKNOWN
    : date.toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' });
}

export function shortId(id: string): string {
  return /^[0-9a-f]{16}/.test(id) ? id.slice(0, 8) : id;
}
