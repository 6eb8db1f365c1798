import { auditDetail } from '../../browse/audit-detail.ts';
import { listAudits } from '../../browse/audit-list.ts';
import { counterfactualAudit } from '../../browse/counterfactuals.ts';
import { flippedPairs } from '../../browse/flipped-pairs.ts';
import { AuditDetail, AuditRow, CounterfactualAudit, FlippedPair } from '../../browse/schema/audits.ts';
import { Paging, pageOf } from '../../browse/schema/common.ts';
import type { SealedAudit } from '../../report/audit-view.ts';
import { type Browsing, view } from '../browsing.ts';

export function auditRoutes(browsing: Browsing): void {
  const { catalog, store } = browsing;
  view(
    browsing,
    { path: '/api/audits', summary: 'Audits, newest first', query: Paging, answer: pageOf(AuditRow) },
    ({ query }) => listAudits(catalog, query),
  );
  view(
    browsing,
    { path: '/api/audits/{id}', summary: 'A fairness or fidelity audit', answer: AuditDetail, listed: false },
    async ({ id }) => auditDetail((await store.findAudit(id)) as SealedAudit),
  );
  const counterfactual = '/api/audits/counterfactual/{id}';
  view(browsing, { path: counterfactual, summary: 'A counterfactual audit', answer: CounterfactualAudit }, ({ id }) =>
    counterfactualAudit(catalog, id),
  );
  view(
    browsing,
    { path: `${counterfactual}/pairs`, summary: 'Its flipped pairs', query: Paging, answer: pageOf(FlippedPair) },
    ({ id, query }) => flippedPairs(catalog, id, query),
  );
}
