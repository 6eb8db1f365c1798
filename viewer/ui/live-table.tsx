import './live-table.css';
import { type InfiniteData, keepPreviousData, useInfiniteQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Page } from '../../src/browse/schema/common.ts';
import { address, type Query, queries, request, useApi } from '../api.ts';
import { useParam } from './filters.ts';
import { type Column, VirtualTable } from './virtual-table.tsx';

const MOST_COUNTED = 100;

interface Props<T> {
  label: string;
  to: string;
  filters: Query;
  columns: Column<T>[];
  empty: ReactNode;
}

/**
 * A list, newest first, that takes in new rows while the reader is at its top. Once they scroll, tab into it or pause
 * it, it holds still, and only the newest page is read, to count what has come.
 */
export function LiveTable<T extends { id: string }>({ label, to, filters, columns, empty }: Props<T>): ReactNode {
  const frame = useRef<HTMLDivElement>(null);
  const [paused, setPaused] = useParam('paused');
  const [isScrolled, setScrolled] = useState(false);
  const [isFocused, setFocused] = useState(false);
  const isHeld = paused !== '' || isScrolled || isFocused;
  const list = address(to, filters);
  const query = useInfiniteQuery({
    queryKey: keyOf(list),
    queryFn: ({ pageParam }) => request<Page<T>>(address(to, { ...filters, cursor: pageParam })),
    initialPageParam: null as number | null,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    placeholderData: keepPreviousData,
    enabled: ({ state }) => !isHeld || state.data === undefined,
    // Coming back to a long list must not read all its pages again.
    gcTime: 0,
  });
  const newest = useApi<Page<T>>(isHeld ? to : undefined, { ...filters, limit: MOST_COUNTED });
  const fresh =
    isHeld && !query.isPlaceholderData && newest.isFetchedAfterMount ? countNew(newest.data, query.data) : 0;

  const scroller = () => frame.current?.querySelector<HTMLElement>('.virtual');
  const toTop = (): void => scroller()?.scrollTo(0, 0);
  const catchUp = (): void => {
    toTop();
    dropLaterPages(list);
    void query.refetch();
  };
  const showNew = (): void => {
    // The button is about to go, and the keyboard's place with it.
    scroller()?.focus({ preventScroll: true });
    catchUp();
  };
  // biome-ignore lint/correctness/useExhaustiveDependencies: other filters make another list, which starts at its top.
  useEffect(() => {
    toTop();
    setScrolled(false);
    setFocused(false);
  }, [list]);
  useEffect(() => {
    // A reading that is under way would still move the rows. That of a next page, which has `fetchMeta`, would not.
    if (isHeld && queries.getQueryData(keyOf(list)) && !queries.getQueryState(keyOf(list))?.fetchMeta)
      void queries.cancelQueries({ queryKey: keyOf(list) });
  }, [isHeld, list]);

  const holdWhile = (set: (holds: boolean) => void, holds: boolean, stillHeld: boolean): void => {
    set(holds);
    if (isHeld && !holds && !stillHeld) dropLaterPages(list);
  };
  return (
    <>
      <div className="row live-bar">
        <span className={`live-state${isHeld ? '' : ' on'}`}>
          {paused ? 'Paused' : isHeld ? 'Held while you read' : 'Live'}
        </span>
        <span role="status">
          {fresh > 0 && (
            <button type="button" className="primary" onClick={showNew}>
              Show {fresh < MOST_COUNTED ? fresh : `${MOST_COUNTED}+`} new
            </button>
          )}
        </span>
        <button
          type="button"
          onClick={() => {
            setPaused(paused ? '' : '1');
            if (paused) catchUp();
          }}
        >
          {paused ? 'Resume' : 'Pause'}
        </button>
      </div>
      <div
        ref={frame}
        onScrollCapture={({ target }) =>
          holdWhile(setScrolled, (target as Element).scrollTop > 0, paused !== '' || isFocused)
        }
        onFocusCapture={({ target }) => setFocused(target.matches('a'))}
        onBlurCapture={({ relatedTarget }) =>
          holdWhile(setFocused, Boolean(relatedTarget?.matches('.virtual a')), paused !== '' || isScrolled)
        }
      >
        <VirtualTable label={label} query={query} columns={columns} keyOf={({ id }) => id} empty={empty} />
      </div>
    </>
  );
}

function keyOf(list: string): string[] {
  return ['api', 'live', list];
}

/** Each would be read again whenever the ledger grows. What is left is read once the list is let go. */
function dropLaterPages(list: string): void {
  queries.setQueryData<InfiniteData<unknown>>(
    keyOf(list),
    (data) => data && { pages: data.pages.slice(0, 1), pageParams: data.pageParams.slice(0, 1) },
  );
  void queries.invalidateQueries({ queryKey: keyOf(list), refetchType: 'none' });
}

function countNew(newest: Page<{ id: string }> | undefined, shown: { id: string }[] = []): number {
  const known = new Set(shown.map(({ id }) => id));
  const items = newest?.items ?? [];
  const first = items.findIndex(({ id }) => known.has(id));
  return first < 0 ? items.length : first;
}
