import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { Production } from '../../../src/browse/schema/production.ts';
import { address, request } from '../../api.ts';
import { AXIS } from '../../ui/chart.tsx';
import { useParam } from '../../ui/filters.ts';
import { useRunFilters } from './filters.tsx';

/** While a filter changes the old figures stay, so that the page keeps its height. */
export function useOverview(): UseQueryResult<Production> {
  const { name, model } = useRunFilters();
  const to = address('/viewer/production', { name, model, days: useParam('days')[0] });
  return useQuery({ queryKey: ['api', to], queryFn: () => request<Production>(to), placeholderData: keepPreviousData });
}

export function periodName({ periodHours }: Production): string {
  if (periodHours > 24) return `${periodHours / 24} days`;
  return periodHours === 1 ? 'hour' : periodHours === 24 ? 'day' : `${periodHours} hours`;
}

/** Props for an XAxis over the periods. */
export function timeAxis({ periodHours }: Production): object {
  const day = { day: 'numeric', month: 'short' } as const;
  const format = periodHours < 24 ? ({ ...day, hour: '2-digit', minute: '2-digit' } as const) : day;
  const tickFormatter = (start: string): string => new Date(start).toLocaleString('en-GB', format);
  return { ...AXIS, dataKey: 'start', minTickGap: 32, tickFormatter };
}
