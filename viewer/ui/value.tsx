import './value.css';
import { type ReactNode, useMemo, useState } from 'react';
import type { Json } from '../../src/core/json.ts';
import { count } from './format.ts';
import { indented, valueText } from './value-text.ts';

/** The start of a text that is too long to show at once; undefined for one that is not. */
export function foldedStart(text: string, characters: number, lines: number): string | undefined {
  const start = text.slice(0, characters).split('\n').slice(0, lines).join('\n');
  return text.length - start.length > 40 ? `${start.trimEnd()}…` : undefined;
}

export function FoldButton({ open, length, toggle }: { open: boolean; length: number; toggle(): void }): ReactNode {
  return (
    <button type="button" className="link small" aria-expanded={open} onClick={toggle}>
      {open ? 'Show less' : `Show all ${count(length)} characters`}
    </button>
  );
}

/** A value in the encoding of `core/codec.ts`. A long one is folded. `inline` is for a table's cell or a sentence. */
export function Value({ value, inline }: { value: Json | undefined; inline?: boolean }): ReactNode {
  const [open, setOpen] = useState(false);
  const text = useMemo(() => {
    if (value === undefined) return '(absent)';
    if (typeof value !== 'string' || value === '') return valueText(value);
    return inline ? value : indented(value);
  }, [value, inline]);
  const start = inline ? foldedStart(text, 120, 4) : foldedStart(text, 1200, 16);
  const Tag = inline ? 'span' : 'div';
  return (
    <Tag className={inline ? 'value' : 'value block'}>
      <code className="said">{open ? text : (start ?? text)}</code>
      {start && (
        <FoldButton
          open={open}
          length={typeof value === 'string' ? value.length : text.length}
          toggle={() => setOpen(!open)}
        />
      )}
    </Tag>
  );
}
