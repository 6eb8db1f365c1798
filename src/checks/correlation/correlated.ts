import { statSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isCredentialHeader } from '../../agents/response-ids.ts';
import { badInput } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import type { Check, Finding } from '../check.ts';
import { Database } from '../data/database.ts';
import { traceWrites } from '../data/writes.ts';
import { describeCall, isListOf, isText, requireOptions, requireThat } from '../invariants/arguments.ts';
import { follow } from './follow.ts';
import type { Sources } from './in-table.ts';
import { type Link, linkName, type Places, type TableLink, verdictOn } from './links.ts';

const EXAMPLE =
  "correlated({ header: 'x-correlation-id', logs: 'app.log', rows: { source: 'shop', table: 'orders' } })";
const PLACES = Symbol.for('agent-inquest.correlated');
const POLL_MS = 50;

interface Correlation {
  /** The response header that carries an id. */
  header?: string;
  /** JSON Lines files, each of which must hold the id. */
  logs?: string | string[];
  /** The dotted path of the id in a line. By default, any field with a usual name. */
  logField?: string;
  /** Tables, each of which must hold the id. */
  rows?: TableLink | TableLink[];
  audit?: TableLink | TableLink[];
  /** How long to wait for a line or row that is written late. Default 2,000. */
  waitMs?: number;
}

/** The run can be followed, by one of its ids, through each of these places. */
export function correlated(options: Correlation): Check {
  const places = placesFrom(options);
  const { waitMs = 2000 } = options;
  const { logs, rows, audit } = places;
  const isLive = logs.length + rows.length + audit.length > 0;
  const check: Check = {
    ...describeCall('correlated', options),
    // What a log held before the trial need not be read, however long it is.
    ...(isLive && { live: true, before: () => new Map(logs.map(({ file }) => [file, sizeOf(file)])) }),
    async evaluate(run, { signal, before }) {
      const deadline = performance.now() + waitMs;
      const search = { runs: [run], places, sources: sourcesDuring(run) };
      while (isLive && performance.now() < deadline) {
        const { links } = await follow({ ...search, starts: before as Map<string, number> | undefined });
        if (!links.some(mayStillCome)) return findingOn(links);
        await sleep(POLL_MS, undefined, { signal });
      }
      // From the start this time, in case a log was emptied or replaced.
      return findingOn((await follow(search)).links);
    },
  };
  return Object.assign(check, { [PLACES]: places });
}

/** Where a `correlated` check looks, also under another name. Undefined for any other check. */
export function placesOf(check: Check): Places | undefined {
  return Reflect.get(check, PLACES);
}

export function isHeaderForIds(name: unknown): boolean {
  return typeof name === 'string' && /^[\w.-]+$/.test(name) && !isCredentialHeader(name);
}

function placesFrom(options: Correlation): Places {
  requireOptions(options, ['header', 'logs', 'logField', 'rows', 'audit', 'waitMs'], EXAMPLE);
  const { header, logs, logField, rows, audit, waitMs = 0 } = options;
  const isAsked = [header, logs, rows, audit].some((place) => place !== undefined);
  requireThat(isAsked, 'at least one of header, logs, rows and audit', EXAMPLE);
  requireThat(header === undefined || isHeaderForIds(header), 'the name of a header that is no credential', EXAMPLE);
  requireThat(logs === undefined || isListOf([logs].flat(), isText), 'the paths of logs', EXAMPLE);
  requireThat(logField === undefined || (isText(logField) && logs), 'logField as text, beside logs', EXAMPLE);
  requireThat(Number.isFinite(waitMs) && waitMs >= 0, 'a waitMs that is not negative', EXAMPLE);
  const files = [logs ?? []].flat().map((file) => ({ file: resolve(file), field: logField }));
  return { header, logs: files, rows: tablesFrom(rows), audit: tablesFrom(audit) };
}

function tablesFrom(given: Correlation['rows']): TableLink[] {
  if (given === undefined) return [];
  const links = [given].flat();
  requireThat(
    isListOf(links, (link) => isText(Object(link).source) && isText(Object(link).table)),
    'a source and a table for rows and audit',
    EXAMPLE,
  );
  for (const link of links) {
    requireOptions(link, ['source', 'table', 'correlationColumn', 'timeColumn'], EXAMPLE);
    requireThat(
      [link.correlationColumn, link.timeColumn].every((name) => name === undefined || isText(name)),
      'the names of columns as text',
      EXAMPLE,
    );
  }
  return links;
}

function sourcesDuring(run: Run): Sources {
  const uncommitted = traceWrites(run.steps).filter(({ fate }) => fate === 'open');
  return {
    open(name) {
      // The check may share the agent's connection, and would take those writes for committed ones.
      if (uncommitted.some(({ source }) => source === name)) throw badInput('the run left a transaction open');
      return new Database(name);
    },
  };
}

function sizeOf(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.size ?? 0;
}

/** A log file may not even exist before its first line. */
function mayStillCome({ kind, status }: Link): boolean {
  return kind !== 'header' && (status === 'missing' || (status === 'unknown' && kind === 'log'));
}

function findingOn(links: Link[]): Finding {
  const outcome = verdictOn(links);
  const told = links
    .filter(({ kind, status }) => kind !== 'run' && status !== 'not-checked')
    .filter(({ status }) => outcome === 'pass' || status !== 'present')
    .map((link) => (link.kind === 'log' ? { ...link, place: relative('.', link.place ?? '') } : link));
  const word = { present: '', missing: ' is missing', unknown: ' could not be looked at', 'not-checked': '' };
  return { outcome, reason: told.map((link) => `${linkName(link)}${word[link.status]}: ${link.reason}`).join('; ') };
}
