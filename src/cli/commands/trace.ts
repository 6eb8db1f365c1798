import { resolve } from 'node:path';
import { isHeaderForIds } from '../../checks/correlation/correlated.ts';
import { follow } from '../../checks/correlation/follow.ts';
import { type Link, type Places, type TableLink, verdictOn } from '../../checks/correlation/links.ts';
import { badInput } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { traceDocument, traceText } from '../../report/trace-view.ts';
import { storeLocation } from '../../store/location.ts';
import { type CommonOptions, EXIT_FOR_VERDICT, type Output } from '../output.ts';
import { findRuns } from '../trace/find-runs.ts';
import { openSuite } from '../trace/open-suite.ts';
import { withStore } from '../with-store.ts';

interface TraceOptions extends CommonOptions {
  header?: string;
  log?: string[];
  logField?: string;
  rows?: string[];
  audit?: string[];
  suite?: string;
}

export default async function trace(output: Output, given: string, options: TraceOptions): Promise<number> {
  const name = given.trim();
  if (name === '') throw badInput("The correlation id is empty. Give a run's thread id or id, or one from a response.");
  if (options.header !== undefined && !isHeaderForIds(options.header))
    throw badInput('--header must name a header that is no credential, such as x-request-id.');
  // Before the suite loads, which changes the working directory.
  const logs = options.log?.map((file) => ({ file: resolve(file) }));
  const [rows, audit] = (['rows', 'audit'] as const).map((flag) => options[flag]?.map((text) => tableLink(flag, text)));

  return withStore(storeLocation(options.store), 'read', async (store) => {
    const { runs, id, unreadable } = await findRuns(store, name, options.header?.toLowerCase());
    const suite = await openSuite(store, runs, options.suite, logs?.map(({ file }) => file) ?? []);
    const places: Places = {
      header: options.header ?? suite.places.header,
      logs: (logs ?? suite.places.logs).map((log) => (options.logField ? { ...log, field: options.logField } : log)),
      rows: rows ?? suite.places.rows,
      audit: audit ?? suite.places.audit,
    };
    const trail = await follow({ runs, id, places, sources: suite.sources });
    if (runs.length === 0) trail.links.unshift(absentRun(unreadable));
    else if (unreadable > 0)
      output.warn(`${plural(unreadable, 'run')} could not be read, and may have had this id too.`);
    if (suite.problem) trail.links.push({ kind: 'suite', place: null, status: 'unknown', reason: suite.problem });
    output.result({ id, runIds: runs.map((run) => run.id), ...traceDocument(trail) }, () => traceText(trail));
    return EXIT_FOR_VERDICT[verdictOn(trail.links)];
  });
}

function tableLink(flag: string, text: string): TableLink {
  const [, source, table, correlationColumn] = /^([^:]+):([^:]+)(?::([^:]+))?$/.exec(text) ?? [];
  if (source && table) return { source, table, correlationColumn };
  throw badInput(`--${flag} takes a source and a table, and perhaps a column, as in --${flag} shop:orders:request_id.`);
}

function absentRun(unreadable: number): Link {
  const where = { kind: 'run', place: null } as const;
  if (unreadable === 0) return { ...where, status: 'missing', reason: 'no sealed run has this id' };
  const reason = `no run that can be read has this id; ${plural(unreadable, 'run')} erased or damaged`;
  return { ...where, status: 'unknown', reason };
}
