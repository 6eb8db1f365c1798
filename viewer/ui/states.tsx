import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { ApiError, report, useSession } from '../api.ts';
import { percent } from './format.ts';
import { Callout } from './status.tsx';

type Asked<T> = Pick<UseQueryResult<T>, 'data' | 'error'> & { refetch(): unknown };

const TITLES: Record<number, string> = {
  403: 'You may not do this',
  404: 'Not found',
  409: 'This cannot be shown',
  410: 'Erased',
};

/** Draws a query's answer, or else that it is on its way, or why it is not. */
export function Loaded<T>({ query, children }: { query: Asked<T>; children(data: T): ReactNode }): ReactNode {
  // What was read earlier may stay through a lost connection, and never once the server refuses it.
  const isRefused = query.error instanceof ApiError && query.error.status >= 400 && query.error.status < 500;
  if (query.data !== undefined && !isRefused) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}

function Loading(): ReactNode {
  const { head = 0, indexed = 0 } = useSession().data ?? {};
  return (
    <p className="state loading" role="status">
      {head - indexed > 5000 ? (
        <span>
          Indexing the store: {percent(indexed / head)}. <Link to="/runs">The newest runs</Link> can be read meanwhile.
        </span>
      ) : (
        'Loading…'
      )}
    </p>
  );
}

export function Failure({ error, retry }: { error: Error; retry?(): unknown }): ReactNode {
  const status = error instanceof ApiError ? error.status : 500;
  return (
    <div role="alert">
      <Callout tone={status === 404 || status === 410 ? 'plain' : 'bad'} title={TITLES[status] ?? 'That did not work'}>
        <p>{error.message}</p>
        {retry && !report && !TITLES[status] && (
          <p>
            <button type="button" onClick={() => retry()}>
              Try again
            </button>
          </p>
        )}
      </Callout>
    </div>
  );
}

/** Says what would be here, and how to get some. */
export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="state">
      <strong>{title}</strong>
      {children}
    </div>
  );
}
