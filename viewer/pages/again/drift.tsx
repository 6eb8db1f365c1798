import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { DriftResult, ReadDrift } from '../../../src/browse/schema/again.ts';
import type { JsonObject } from '../../../src/core/json.ts';
import { path } from '../../api.ts';
import { plural } from '../../ui/format.ts';
import { Card, Scrolls, TableHead } from '../../ui/page.tsx';
import { Badge, Callout } from '../../ui/status.tsx';
import { Value } from '../../ui/value.tsx';
import { Changes } from './changes.tsx';
import { Sides } from './differences.tsx';
import { Some } from './some.tsx';
import type { ViewProps } from './tab.tsx';

const BADGES = {
  drifted: <Badge status="fail" label="Drifted" />,
  unknown: <Badge status="inconclusive" label="Unknown" />,
  same: <Badge status="pass" label="Same" />,
};

export function DriftView({ result, run }: ViewProps<DriftResult>): ReactNode {
  const { drifted, reads, code, setup } = result;
  const those = (wanted: ReadDrift['status']): ReadDrift[] => reads.filter(({ status }) => status === wanted);
  const [changed, unknown, same] = [those('drifted'), those('unknown'), those('same')];
  const of = `of ${plural(reads.length, 'read')}`;
  return (
    <>
      {drifted && (
        <Callout tone="bad" title={`The data has drifted: ${changed.length} ${of} changed`}>
          <p>
            Running the case today may end differently. <Link to={path`/runs/${run}/replay`}>A replay</Link> uses the
            rows as they were.
          </p>
        </Callout>
      )}
      {drifted === false && (
        <Callout tone="good" title="No drift">
          <p>{reads.length > 0 ? `${same.length} ${of} unchanged.` : 'The run read no data through a source().'}</p>
        </Callout>
      )}
      {drifted === null && (
        <Callout tone="warn" title="It is not known whether the data has drifted">
          <p>
            {unknown.length > 0
              ? `${unknown.length} ${of} could not be repeated.`
              : 'The run may have read data that it did not record.'}
          </p>
        </Callout>
      )}
      {reads.length > 0 && (
        <Card title="Reads" flush>
          <Some items={[...changed, ...unknown, ...same]} most={10} noun="read">
            {(read) => <Read key={read.step} {...read} />}
          </Some>
        </Card>
      )}
      <Card title="Beside the data">
        <Changes of={{ Code: code, Setup: setup }} />
      </Card>
    </>
  );
}

function Read(read: ReadDrift): ReactNode {
  const { source, query, params, status, note, ownWrite, moreRows } = read;
  const hasParams = params !== null && params !== undefined && JSON.stringify(params) !== '[]';
  return (
    <div className="stack read">
      <div className="row">
        {BADGES[status]}
        <strong className="said">{source}</strong>
        <code className="said">{query}</code>
        {hasParams && (
          <span>
            <span className="muted small">with</span> <Value value={params} inline />
          </span>
        )}
      </div>
      {note && <p className="said">{`${status === 'unknown' ? 'It could not be repeated' : 'Note'}: ${note}`}</p>}
      {ownWrite && (
        <p>
          The run's own write made {ownWrite.extent === 'all' ? 'this change' : 'part of this change'}:{' '}
          <code className="said">{ownWrite.queries.join('; ')}</code>
        </p>
      )}
      <Rows {...read} />
      {moreRows > 0 && <p className="muted">And {plural(moreRows, 'more row')}, which --json gives.</p>}
    </div>
  );
}

function Rows({ step, source, removed, added, changed }: ReadDrift): ReactNode {
  // The columns that changed come first, as a wide table scrolls.
  const all = [...changed.map(({ key, before, after }) => ({ ...key, ...before, ...after })), ...removed, ...added];
  const columns = [...new Set(all.flatMap((row) => Object.keys(row)))];
  if (all.length === 0) return null;
  const line = (what: string, position: number, cell: (column: string) => ReactNode): ReactNode => (
    <tr key={`${what} ${position}`} className={what.toLowerCase()}>
      <th scope="row">{what}</th>
      {columns.map((column) => (
        <td key={column}>{cell(column)}</td>
      ))}
    </tr>
  );
  const valueIn = (row: JsonObject, column: string): ReactNode => (
    <Value value={Object.hasOwn(row, column) ? row[column] : undefined} inline />
  );
  return (
    <Scrolls label={`Rows of ${source} that changed, step ${step}`}>
      <table className="rows">
        <TableHead names={['Row', ...columns]} />
        <tbody>
          {removed.map((row, position) => line('Removed', position, (column) => valueIn(row, column)))}
          {added.map((row, position) => line('Added', position, (column) => valueIn(row, column)))}
          {changed.map(({ key, columns: differing, before, after }, position) =>
            line('Changed', position, (column) => {
              if (differing.includes(column)) return <Sides before={before[column]} after={after[column]} />;
              return Object.hasOwn(key, column) ? valueIn(key, column) : <span className="muted small">same</span>;
            }),
          )}
        </tbody>
      </table>
    </Scrolls>
  );
}
