import './virtual-table.css';
import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useRef } from 'react';
import { Loaded } from './states.tsx';

export interface Column<T> {
  head: ReactNode;
  key: string;
  cell(row: T): ReactNode;
  /** `number` aligns it right, `wide-only` leaves it out on a phone, and `fills` takes the width that is left. */
  className?: string;
}

interface Props<T> {
  label: string;
  query: UseInfiniteQueryResult<T[]>;
  columns: Column<T>[];
  keyOf(row: T): string;
  empty: ReactNode;
}

/** A table of any length: it draws the rows in view, and reads the next page as its end comes near. */
export function VirtualTable<T>(props: Props<T>): ReactNode {
  return (
    <Loaded query={props.query}>{(rows) => (rows.length > 0 ? <Rows {...props} rows={rows} /> : props.empty)}</Loaded>
  );
}

function Rows<T>({ label, query, columns, keyOf, rows }: Props<T> & { rows: T[] }): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => keyOf(rows[index] as T),
    estimateSize: () => 48,
    // Tabbing moves into these, which scrolls, which draws more.
    overscan: 12,
  });
  const items = virtual.getVirtualItems();
  const { hasNextPage, isFetching, isError, fetchNextPage } = query;
  const needsMore = hasNextPage && !isFetching && !isError && items.at(-1)?.index === rows.length - 1;
  useEffect(() => {
    if (needsMore) void fetchNextPage();
  }, [needsMore, fetchNextPage]);
  const spacer = (height: number): ReactNode => height > 0 && <tr className="spacer" style={{ height }} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard.
    <section ref={scroller} className="virtual" aria-label={label} tabIndex={0} aria-busy={query.isPlaceholderData}>
      <table aria-rowcount={hasNextPage ? -1 : rows.length + 1}>
        <thead>
          <tr aria-rowindex={1}>
            {columns.map(({ key, head, className }) => (
              <th key={key} scope="col" className={className}>
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {spacer(items[0]?.start ?? 0)}
          {items.map(({ key, index }) => (
            <tr key={key} ref={virtual.measureElement} data-index={index} aria-rowindex={index + 2}>
              {columns.map((column) => (
                <td key={column.key} className={column.className}>
                  {column.cell(rows[index] as T)}
                </td>
              ))}
            </tr>
          ))}
          {spacer(virtual.getTotalSize() - (items.at(-1)?.end ?? 0))}
        </tbody>
      </table>
    </section>
  );
}
