import { realpathSync, statSync } from 'node:fs';
import { badInput } from '../../core/errors.ts';
import { approvalRoutes } from '../../server/routes/approvals.ts';
import { langfuseRoutes } from '../../server/routes/langfuse.ts';
import { recorderRoutes } from '../../server/routes/recorder.ts';
import { traceRoutes } from '../../server/routes/traces.ts';
import { guardsFor, type Part, startServer } from '../../server/server.ts';
import { viewer } from '../../server/viewer.ts';
import { storeLocation } from '../../store/location.ts';
import { isReadOnly } from '../../store/sqlite-file.ts';
import type { Store } from '../../store/store.ts';
import type { MonitorFlags } from '../monitor-flags.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { type ServerFlags, serverOptions } from '../server-flags.ts';
import { untilSignal } from '../signals.ts';
import { withStore } from '../with-store.ts';

interface ServeOptions extends CommonOptions, MonitorFlags, ServerFlags {
  suite?: string[];
}

/** A sender is better told to come back than kept waiting for a database that is down. */
const STORE_PATIENCE_MS = 2000;

export default async function serve(output: Output, flags: ServeOptions): Promise<number> {
  const location = storeLocation(flags.store);
  const options = serverOptions(flags);
  await guardsFor(options);
  const parts: Part[] = [
    traceRoutes(flags.quietSeconds * 1000),
    approvalRoutes,
    langfuseRoutes,
    recorderRoutes,
    viewer({ suites: [...new Set(flags.suite?.map(realSuite))], storeFlag: output.storeFlag }),
  ];
  const watches = flags.monitor || flags.schedule || flags.webhook !== undefined;
  // An auditor's copy can be viewed. Watching it would have to seal scores and alerts.
  const access = !watches && isReadOnly(location) ? 'read' : 'write';
  if (access === 'read') options.log('The store is read-only: whatever would write to it is answered with 503.');
  if (watches) parts.push(await (await import('../monitor-flags.ts')).monitoringFor(flags, location, options.log));
  const work = async (store: Store): Promise<number> => {
    const signalled = untilSignal();
    const server = await startServer(store, options, parts);
    const { url } = server;
    output.result({ url, store: location }, () => [
      `The viewer of ${location} is at ${url}`,
      `Send OTLP traces to ${url}/v1/traces`,
      ...(flags.suite ? [] : ['To start drift, replay and explain from the viewer, add --suite FILE.']),
    ]);
    await signalled;
    options.log('Shutting down. Requests under way get 10 seconds.');
    await server.close();
    return EXIT.fine;
  };
  return withStore(location, access, work, STORE_PATIENCE_MS);
}

function realSuite(path: string): string {
  if (statSync(path, { throwIfNoEntry: false })?.isFile()) return realpathSync(path);
  throw badInput(`--suite: there is no suite at ${path}. Check the path.`);
}
