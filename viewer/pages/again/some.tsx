import { type ReactNode, useState } from 'react';
import { plural } from '../../ui/format.ts';

interface Props<T> {
  items: T[];
  most: number;
  noun: string;
  /** The position of one that must be on show. */
  around?: number;
  children(item: T): ReactNode;
}

/** Draws part of a list that may be long, and more of it on request. */
export function Some<T>({ items, most, noun, around = 0, children }: Props<T>): ReactNode {
  const first = around < most ? 0 : around - Math.floor(most / 2);
  const [[from, to], show] = useState([first, first + most] as [number, number]);
  const more = (hidden: number, which: string, range: [number, number]): ReactNode =>
    hidden > 0 && (
      <button type="button" className="link small more" onClick={() => show(range)}>
        Show more of {plural(hidden, `${which} ${noun}`)}
      </button>
    );
  return (
    <>
      {more(from, 'earlier', [Math.max(0, from - 4 * most), to])}
      {items.slice(from, to).map((item) => children(item))}
      {more(items.length - to, 'further', [from, to + 4 * most])}
    </>
  );
}
