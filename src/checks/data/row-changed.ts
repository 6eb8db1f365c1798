import type { Row, Run } from '../../core/run.ts';
import { plural } from '../../core/text.ts';
import { blame, failure } from '../blame.ts';
import { type Check, finding } from '../check.ts';
import { describeCall, isText, requireOptions, requireThat } from '../invariants/arguments.ts';
import { conditionsOn } from './database.ts';
import { liveCheck } from './live-check.ts';
import { only, requireValues, resolveFor, satisfies, type Values } from './values.ts';
import { atOnlyWrite } from './writes.ts';

const EXAMPLE =
  "rowChanged('shop', 'orders', { where: { id: 7 }, from: { status: 'paid' }, to: { status: 'refunded' } })";

interface Transition {
  /** Picks one row. */
  where: Values | ((run: Run) => Record<string, unknown>);
  from?: Values;
  to: Values;
}

/** One row came to hold `to` during the run, having held `from`. A row that held `to` already has not changed. */
export function rowChanged(source: string, tableName: string, transition: Transition): Check {
  requireThat(isText(source) && isText(tableName), 'a source and a table', EXAMPLE);
  requireOptions(transition, ['where', 'from', 'to'], EXAMPLE);
  const { where, from = {}, to } = transition;
  if (typeof where !== 'function') requireValues(where, 'where', EXAMPLE);
  if (transition.from !== undefined) requireValues(from, 'from', EXAMPLE);
  requireValues(to, 'to', EXAMPLE);
  requireThat(
    Object.keys(to).some((column) => to[column] !== from[column]),
    'a to that differs from its from',
    EXAMPLE,
  );
  return {
    ...describeCall('rowChanged', source, tableName, transition),
    ...liveCheck<Row[]>(source, {
      async before(database) {
        const table = await database.table(tableName);
        // Which row a function picks is known only once there is a run.
        return database.rows(table, table.columns, typeof where === 'function' ? [] : conditionsOn(table, where));
      },
      async after(database, run, earlier) {
        const table = await database.table(tableName);
        const key = resolveFor(run, where);
        requireValues(key, 'where', EXAMPLE);
        const [picked, start, end] = [conditionsOn(table, key), conditionsOn(table, from), conditionsOn(table, to)];
        const columns = [...start, ...end].map(([column]) => column);
        const before = earlier.filter((row) => satisfies(row, picked));
        const after = await database.rows(table, columns, picked);
        const row = `${table.name} ${database.show(key)}`;
        if (before.length > 1)
          return { outcome: 'error', reason: `${row} picks ${before.length} rows; name the row by its key` };
        const [old] = before;
        const [now] = after;
        if (!old) return finding(false, `${row} did not exist before the run`);
        const atWrite = () => atOnlyWrite(run.steps, source, table.name);
        if (!now || after.length > 1)
          return failure(`${row} ${now ? `became ${plural(after.length, 'row')}` : 'is gone'}`, atWrite());
        const [was, is] = [only(old, columns), only(now, columns)];
        const stayed = JSON.stringify(was) === JSON.stringify(is);
        const found = finding(
          satisfies(old, start) && !satisfies(old, end) && satisfies(now, end),
          `${row} ${stayed ? 'stayed' : `went from ${database.show(was)} to`} ${database.show(is)}`,
        );
        return stayed || satisfies(now, end) ? found : blame(found, atWrite);
      },
    }),
  };
}
