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
  view(browsing, { path: '/viewer/audits', query: Paging, answer: pageOf(AuditRow) }, ({ query }) =>
    listAudits(catalog, query),
  );
  view(browsing, { path: '/viewer/audits/{id}', answer: AuditDetail, listed: false }, async ({ id }) =>
    auditDetail((await store.findAudit(id)) as SealedAudit),
  );
  const counterfactual = '/viewer/audits/counterfactual/{id}';
  view(browsing, { path: counterfactual, answer: CounterfactualAudit }, ({ id }) => counterfactualAudit(catalog, id));
  view(browsing, { path: `${counterfactual}/pairs`, query: Paging, answer: pageOf(FlippedPair) }, ({ id, query }) =>
    flippedPairs(catalog, id, query),
  );
}
