import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Catalog } from './catalog.ts';
import { counterfactualAudit } from './counterfactuals.ts';
import type { AuditRow } from './schema/audits.ts';
import type { Page, Paging } from './schema/common.ts';

/** Newest first. */
export async function listAudits(catalog: Catalog, { cursor, limit }: Paging): Promise<Page<AuditRow>> {
  const rows = catalog.all<AuditRow>(
    `SELECT seq, id, kind, coalesce(fault, verdict) AS status, title, time FROM audits WHERE seq < @before
     UNION ALL
     SELECT seq, id, 'counterfactual', NULL, name, time FROM experiments WHERE origin = 'audit' AND seq < @before
     ORDER BY seq DESC LIMIT @limit`,
    { before: cursor ?? Number.MAX_SAFE_INTEGER, limit: limit + 1 },
  );
  const items = rows.slice(0, limit);
  for (const row of items.filter(({ kind }) => kind === 'counterfactual')) {
    await nextTurn();
    await catalog.catchUp();
    row.status = counterfactualAudit(catalog, row.id as string).verdict;
  }
  return { items, next: rows.length > limit ? (items.at(-1)?.seq ?? null) : null };
}
