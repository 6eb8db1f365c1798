import type { ReactNode } from 'react';
import { useSearchParams } from 'react-router';
import type { RunFilters } from '../../../src/browse/schema/production.ts';
import { useApi } from '../../api.ts';
import { useParam, useTypedParam } from '../../ui/filters.ts';
import { Empty } from '../../ui/states.tsx';
import { LOOKS } from '../../ui/status.tsx';

/** The API's name for each filter in the URL. */
const FILTERS = { search: 'search', outcome: 'status', service: 'name', model: 'model' };

export function useRunFilters(): Record<string, string> {
  const [params] = useSearchParams();
  return Object.fromEntries(Object.entries(FILTERS).map(([param, name]) => [name, params.get(param) ?? '']));
}

interface ChoiceProps {
  param: string;
  label: string;
  /** Each value with its words. The empty value is the default. */
  options: string[][];
}

export function Choice({ param, label, options }: ChoiceProps): ReactNode {
  const [value, setValue] = useParam(param);
  // A link may name one that is too rare to be offered.
  const all = options.some(([each]) => each === value) ? options : [...options, [value]];
  return (
    <label className="field choice">
      {label}
      <select value={value} onChange={({ target }) => setValue(target.value)}>
        {all.map(([each, words = each]) => (
          <option key={each} value={each}>
            {words}
          </option>
        ))}
      </select>
    </label>
  );
}

export function SourceFilters({ from }: { from: 'production' | 'all' }): ReactNode {
  const { names = [], models = [] } = useApi<RunFilters>('/viewer/run-filters', { from }).data ?? {};
  const orAll = (values: string[]): string[][] => [['', 'All'], ...values.map((value) => [value])];
  return (
    <>
      <Choice param="service" label={from === 'all' ? 'Suite or service' : 'Service'} options={orAll(names)} />
      <Choice param="model" label="Model" options={orAll(models)} />
    </>
  );
}

export function ListFilters({ children }: { children?: ReactNode }): ReactNode {
  const outcomes = Object.entries(LOOKS).map(([status, { word }]) => [status, word]);
  return (
    <search className="row list-filters">
      <SearchBox />
      <Choice param="outcome" label="Outcome" options={[['', 'All'], ...outcomes]} />
      {children}
    </search>
  );
}

function SearchBox(): ReactNode {
  const [search, setSearch] = useTypedParam('search');
  return (
    <label className="field search-box">
      Search
      <input
        type="search"
        maxLength={500}
        placeholder="Words, a tool or an id"
        value={search}
        onChange={({ target }) => setSearch(target.value)}
      />
    </label>
  );
}

export function NoMatch(): ReactNode {
  const [, setParams] = useSearchParams();
  return (
    <Empty title="No run matches">
      <button type="button" onClick={() => setParams({})}>
        Clear the filters
      </button>
    </Empty>
  );
}
