import type { ReactNode } from 'react';
import type { Status } from '../../src/browse/schema/common.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'plain';

// Each has a shape and a word of its own, so that none is told by colour alone.
export const LOOKS: Record<Status, { tone: Tone; word: string; shape: string }> = {
  pass: { tone: 'good', word: 'Pass', shape: 'm3 8.5 3.5 3.5L13 4.5' },
  fail: { tone: 'bad', word: 'Fail', shape: 'm4 4 8 8m0-8-8 8' },
  error: { tone: 'warn', word: 'Error', shape: 'M8 2.5v7M8 13.5v0' },
  inconclusive: { tone: 'warn', word: 'Inconclusive', shape: 'M5 5.5a3 3 0 1 1 3 3.5M8 13.5v0' },
  skipped: { tone: 'plain', word: 'Skipped', shape: 'M4 8h8' },
  unchecked: { tone: 'plain', word: 'Not checked', shape: 'M8 4a4 4 0 1 0 .01 0' },
  erased: { tone: 'plain', word: 'Erased', shape: 'M12 4 4 12' },
  tampered: { tone: 'bad', word: 'Tampered', shape: 'M8 2.5 14 13H2Z' },
};

interface BadgeProps {
  status: Status;
  /** In place of the status's own word. */
  label?: string;
  /** Shows the shape alone, as in a grid. A screen reader still gets the word. */
  bare?: boolean;
}

export function Badge({ status, label, bare }: BadgeProps): ReactNode {
  const { tone, word, shape } = LOOKS[status];
  return (
    <span className={`badge tone-${tone}${bare ? ' bare' : ''}`} title={bare ? (label ?? word) : undefined}>
      <svg viewBox="0 0 16 16" aria-hidden="true">
        <path d={shape} />
      </svg>
      <span className={bare ? 'unseen' : undefined}>{label ?? word}</span>
    </span>
  );
}

/** What a page has to say first. Its title carries the meaning, and its colour only repeats it. */
export function Callout({ tone, title, children }: { tone: Tone; title: string; children?: ReactNode }): ReactNode {
  return (
    <section className={`stack callout tone-${tone}`}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}
