import type { Alert } from '../core/alert.ts';
import { isFiring } from '../monitor/alerts.ts';
import type { Catalog } from './catalog.ts';
import type { Page } from './schema/common.ts';
import type { AlertQuery, AlertRow } from './schema/production.ts';

/** Newest first. */
export function alertPage(catalog: Catalog, { cursor, limit, firing }: AlertQuery): Page<AlertRow> {
  const rows = catalog.all<{ seq: number; firing: number; alert: string }>(
    `SELECT seq, firing, alert FROM alerts WHERE seq < ? ${firing === 'true' ? 'AND firing' : ''} ORDER BY seq DESC LIMIT ?`,
    cursor ?? Infinity,
    limit + 1,
  );
  const inputOf = (id: string): string =>
    catalog.all<{ input: string | null }>('SELECT input FROM runs WHERE id = ?', id)[0]?.input ?? '';
  return {
    items: rows.slice(0, limit).map((row) => {
      const alert = JSON.parse(row.alert) as Alert;
      const { id, monitor, kind, raisedAt, message, runs } = alert;
      const examples = runs.map((run) => ({ id: run, input: inputOf(run) }));
      return { id, monitor, kind, raisedAt, message, examples, state: row.firing ? 'firing' : pastState(alert) };
    }),
    next: rows.length > limit ? (rows[limit - 1]?.seq ?? null) : null,
  };
}

function pastState(alert: Alert): AlertRow['state'] {
  if (alert.state === 'resolved') return 'resolved';
  return isFiring(alert) ? 'ended' : 'noted';
}
