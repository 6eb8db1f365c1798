import manifest from '../../package.json' with { type: 'json' };
import { Catalog } from '../browse/catalog.ts';
import { Session } from '../browse/schema/common.ts';
import { messageOf } from '../core/errors.ts';
import { type Browsing, view } from './browsing.ts';
import { auditRoutes } from './routes/audits.ts';
import { experimentRoutes } from './routes/experiments.ts';
import { pageRoutes } from './routes/pages.ts';
import { productionRoutes } from './routes/production.ts';
import { reproduceRoutes } from './routes/reproduce.ts';
import { resultRoutes } from './routes/results.ts';
import { reviewRoutes } from './routes/review.ts';
import { runRoutes } from './routes/runs.ts';
import type { Part } from './server.ts';

const ERASURE_WATCH_MS = 5000;
const ROUTES = [experimentRoutes, runRoutes, reproduceRoutes, auditRoutes, productionRoutes, reviewRoutes];

/** The viewer, its own routes, and the API's routes that read its catalog. */
export function viewer({ suites = [], storeFlag = '' }: { suites?: readonly string[]; storeFlag?: string } = {}): Part {
  return (app, context) => {
    const catalog = new Catalog(context.store);
    const browsing: Browsing = { ...context, app, catalog, suites };
    view(browsing, { path: '/viewer/session', answer: Session, listed: false }, async ({ caller }) => ({
      ...{ version: manifest.version, actor: caller.name ?? null, roles: [...caller.roles], storeFlag },
      ...{ head: await context.store.feed.head(), indexed: catalog.position },
      erasure: await context.store.feed.newestErasure(),
    }));
    for (const routes of ROUTES) routes(browsing);
    resultRoutes(browsing);
    pageRoutes(app);
    const report = (error: unknown): void => context.log(messageOf(error));
    catalog.catchUp().catch(report);
    const watch = setInterval(() => catalog.forgetErased().catch(report), ERASURE_WATCH_MS).unref();
    context.onClose(() => {
      clearInterval(watch);
      return catalog.close();
    });
  };
}
