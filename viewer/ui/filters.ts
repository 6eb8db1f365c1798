import { useEffect, useState } from 'react';
import { useSearchParams } from 'react-router';

const TYPING_MS = 250;

/** A filter or selection that lives in the URL. The empty text stands for none. */
export function useParam(name: string): [string, (value: string) => void] {
  const [params, setParams] = useSearchParams();
  const set = (value: string): void => {
    const next = new URLSearchParams(params);
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: true });
  };
  return [params.get(name) ?? '', set];
}

/** One that is typed. The URL follows a moment later, as it changes too slowly to hold a field's text. */
export function useTypedParam(name: string): [string, (value: string) => void] {
  const [value, setValue] = useParam(name);
  const [typed, setTyped] = useState<string>();
  useEffect(() => {
    if (typed === undefined) return;
    if (typed === value) return setTyped(undefined);
    const timer = setTimeout(() => setValue(typed), TYPING_MS);
    return () => clearTimeout(timer);
  }, [typed, value, setValue]);
  return [typed ?? value, setTyped];
}
