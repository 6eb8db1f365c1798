import { badInput } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import type { Row, Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import { blame, type Place } from '../blame.ts';
import { type Check, finding, inconclusive } from '../check.ts';
import { describeCall, isListOf, isText, requireOptions, requireThat } from '../invariants/arguments.ts';
import { firstFew } from '../invariants/json-reply.ts';
import type { Database, Table } from './database.ts';
import { liveCheck } from './live-check.ts';
import { compareTable, type TableChanges } from './table-changes.ts';
import { isPlace, requireValues, resolveFor } from './values.ts';
import { atOnlyWrite } from './writes.ts';

const EXAMPLE = "finalState('shop', { orders: { changed: [{ where: { id: 7 }, to: { status: 'refunded' } }] } })";
const SHOWN = 8;

type Changes = Record<string, TableChanges>;
type State = Map<string, { table: Table; rows: Row[]; ignored: string[] }>;

interface Scope {
  /** The tables to watch; all by default. */
  tables?: readonly string[];
  /** Tables, and columns written `table.column`, that may change freely. */
  ignore?: readonly string[];
}

/** The database differs from how the run found it by exactly these changes. With none, it must be untouched. */
export function finalState(source: string, changes: Changes | ((run: Run) => object), scope: Scope = {}): Check {
  requireThat(isText(source), 'a source', EXAMPLE);
  if (typeof changes !== 'function') requireChanges(changes);
  requireOptions(scope, ['tables', 'ignore'], EXAMPLE);
  const { tables, ignore = [] } = scope;
  const areLists = (tables === undefined || isListOf(tables, isText)) && Array.isArray(ignore) && ignore.every(isText);
  requireThat(areLists, 'lists of names for tables and ignore', EXAMPLE);
  return {
    ...describeCall('finalState', source, changes, scope),
    ...liveCheck<State>(source, {
      before: (database) => readState(database, scope),
      async after(database, run, before) {
        const given = resolveFor(run, changes);
        requireChanges(given);
        const after = await readState(database, scope);
        const expected = new Map<string, TableChanges>();
        for (const [name, entry] of Object.entries(given)) {
          const table = await database.table(name);
          if (!after.has(table.name))
            throw badInput(`changes are expected in ${name}, which is not among the watched tables.`);
          expected.set(table.name, entry);
        }
        const problems = [...before.keys()].filter((name) => !after.has(name)).map((name) => `${name} was dropped`);
        if (after.size + before.size === 0) return inconclusive(`${source} has no table to watch`);
        const met: string[][] = [];
        const broken = [problems];
        let place: Place | undefined;
        for (const [name, { table, rows, ignored }] of after) {
          if (!before.has(name) && !expected.has(name)) problems.push(`${name} was created`);
          const sides = { before: before.get(name)?.rows ?? [], after: rows, ignored };
          const comparison = compareTable(database, table, sides, expected.get(name) ?? {});
          met.push(comparison.met);
          broken.push(comparison.problems);
          // A write that made an expected change may be right, and the fault one that is missing.
          if (comparison.problems.length > 0 && comparison.met.length === 0)
            place ??= atOnlyWrite(run.steps, source, name);
        }
        const saw = firstFew(broken.flat(), SHOWN) || firstFew(met.flat(), SHOWN);
        const found = finding(broken.flat().length === 0, saw || `nothing changed in ${plural(after.size, 'table')}`);
        return blame(found, () => place);
      },
    }),
  };
}

function requireChanges(changes: unknown): asserts changes is Changes {
  requireThat(isObject(changes), 'the expected changes by table, or {} for none', EXAMPLE);
  for (const entry of Object.values(changes)) {
    requireOptions(entry, ['added', 'removed', 'changed'], EXAMPLE);
    const { added = [], removed = [], changed = [] } = entry as TableChanges;
    requireThat([added, removed, changed].every(Array.isArray), 'lists for added, removed and changed', EXAMPLE);
    for (const change of changed) requireOptions(change, ['where', 'to'], EXAMPLE);
    for (const row of [...added, ...removed, ...changed.flatMap(({ where, to }) => [where, to])])
      requireValues(row, 'each row, where and to', EXAMPLE);
  }
}

async function readState(database: Database, { tables: names, ignore = [] }: Scope): Promise<State> {
  const tables = names ? [] : await database.tables();
  for (const name of names ?? []) tables.push(await database.table(name));
  const exempt: { table: Table; column?: { name: string } }[] = [];
  for (const name of ignore) {
    const isColumn = isPlace(name) && !(await database.hasTable(name));
    exempt.push(isColumn ? await database.column(name) : { table: await database.table(name) });
  }
  const state: State = new Map();
  for (const table of tables) {
    const entries = exempt.filter((entry) => entry.table.name === table.name);
    if (entries.some(({ column }) => !column)) continue;
    const ignored = entries.flatMap(({ column }) => column?.name ?? []);
    state.set(table.name, { table, ignored, rows: await database.rows(table, table.columns) });
  }
  return state;
}
