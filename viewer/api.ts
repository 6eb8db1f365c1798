import {
  keepPreviousData,
  QueryClient,
  type UseInfiniteQueryResult,
  type UseQueryResult,
  useInfiniteQuery,
  useQuery,
} from '@tanstack/react-query';
import type { Page, Session } from '../src/browse/schema/common.ts';
import type { Report } from '../src/browse/schema/report.ts';

export type Query = Record<string, string | number | null | undefined>;

const embedded = document.getElementById('report')?.textContent;
export const report: Report | undefined = embedded ? (JSON.parse(embedded) as Report) : undefined;

export class ApiError extends Error {
  /** 0 when the server could not be reached. */
  readonly status: number;
  readonly body: unknown;

  constructor(status: number, message: string, body?: unknown) {
    super(message);
    this.status = status;
    this.body = body;
  }
}

const TOKEN = 'inquest-token';
const POLL_MS = 2000;

export const queries = new QueryClient({
  defaultOptions: {
    queries: {
      // The server is mostly on this machine, so the browser's idea of being offline means nothing.
      networkMode: 'always',
      staleTime: Number.POSITIVE_INFINITY,
      retry: (_failures, error) => error instanceof ApiError && [429, 503].includes(error.status),
      retryDelay: 500,
    },
    mutations: { networkMode: 'always' },
  },
});

export function hasToken(): boolean {
  return !report && sessionStorage.getItem(TOKEN) !== null;
}

/** It is kept for this tab alone. Whatever was read with the one before is forgotten. */
export function setToken(token: string | null): void {
  if (token === null) sessionStorage.removeItem(TOKEN);
  else sessionStorage.setItem(TOKEN, token);
  void queries.resetQueries();
}

export function address(path: string, query: Query = {}): string {
  const given = Object.entries(query).flatMap(([name, value]) => (value || value === 0 ? [[name, String(value)]] : []));
  return given.length > 0 ? `${path}?${new URLSearchParams(given.sort())}` : path;
}

/** Fills ids into a path: path`/runs/${id}`. */
export function path(parts: TemplateStringsArray, ...ids: string[]): string {
  return String.raw({ raw: parts }, ...ids.map(encodeURIComponent));
}

/** A GET, or with a body a POST. */
export async function request<T>(to: string, body?: object): Promise<T> {
  if (report) {
    if (Object.hasOwn(report.answers, to)) return report.answers[to] as T;
    throw new ApiError(404, 'This report does not hold that. "inquest serve" shows all that the store does.');
  }
  const token = sessionStorage.getItem(TOKEN);
  const headers = {
    ...(token && { authorization: `Bearer ${token}` }),
    ...(body && { 'content-type': 'application/json' }),
  };
  const response = await fetch(to, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) }).catch(
    () => {
      throw new ApiError(0, 'The server cannot be reached. Is "inquest serve" still running?');
    },
  );
  const answer = (await response.json().catch(() => undefined)) as { message?: string } | undefined;
  if (response.ok && answer !== undefined) return answer as T;
  throw new ApiError(response.status, answer?.message ?? `The server answered ${response.status}.`, answer);
}

/** Read again whenever the ledger grows. It waits while `to` is undefined. */
export function useApi<T>(to: string | undefined, query?: Query): UseQueryResult<T> {
  const full = address(to ?? '', query);
  return useQuery({ queryKey: ['api', full], queryFn: () => request<T>(full), enabled: to !== undefined });
}

/** A list that is read a page at a time. While a filter changes, the old rows stay. */
export function usePages<T>(to: string, query: Query = {}): UseInfiniteQueryResult<T[]> {
  return useInfiniteQuery({
    queryKey: ['api', to, 'pages', address(to, query)],
    queryFn: ({ pageParam }) => request<Page<T>>(address(to, { ...query, cursor: pageParam })),
    initialPageParam: null as number | null,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    placeholderData: keepPreviousData,
  });
}

/** In a report there is none. */
export function useSession(): UseQueryResult<Session> {
  return useQuery({
    queryKey: ['session'],
    queryFn: () => request<Session>('/viewer/session'),
    enabled: !report,
    retry: false,
  });
}

/**
 * Asks how far the ledger has come, and when it has grown reads again what is on show. An erasure drops all that was
 * read at once, as held lists and pages that were left would otherwise keep it. Gives the way to stop.
 */
export function followLedger(): () => void {
  const session = (): Session | undefined => queries.getQueryData<Session>(['session']);
  let shown = session()?.head;
  let erasure = session()?.erasure;
  // The first answer comes before the timer's first turn.
  const unsubscribe = queries.getQueryCache().subscribe(() => {
    const [before, now] = [erasure, session()?.erasure];
    if (now === undefined || now === before) return;
    erasure = now;
    if (before !== undefined) void queries.resetQueries({ queryKey: ['api'] });
  });
  const timer = setInterval(async () => {
    if (document.hidden || !session()) return;
    shown ??= session()?.head;
    await queries.refetchQueries({ queryKey: ['session'] }, { cancelRefetch: false });
    if (session()?.head === shown || queries.isFetching({ queryKey: ['api'] }) > 0) return;
    shown = session()?.head;
    await queries.invalidateQueries({ queryKey: ['api'] });
  }, POLL_MS);
  return () => {
    unsubscribe();
    clearInterval(timer);
  };
}
