import './conversation.css';
import { useVirtualizer } from '@tanstack/react-virtual';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { ShownMessage } from '../../src/browse/schema/run-detail.ts';
import { Message, type Note } from './message.tsx';

/** Up to this many are all drawn, so that the browser's own search finds them. */
const ALL_DRAWN = 80;

interface Props {
  messages: readonly ShownMessage[];
  /** Names it for a screen reader. */
  label?: string;
  answerer?: string | undefined;
  /** The position of a message to mark and bring into view, and what the mark says. */
  marked?: number | null | undefined;
  markLabel?: string;
  /** By position, for more marks than one. */
  notes?: ReadonlyMap<number, Note[]>;
  /** The message to bring into view, again whenever `key` changes. */
  reveal?: { index: number | undefined; key: string };
  isSelected?(index: number): boolean;
  onPick?(index: number): void;
  action?(index: number): ReactNode;
  wholeAt?(index: number): string;
}

/** Messages of any number. It scrolls within `--conversation-height`. */
export function Conversation(props: Props): ReactNode {
  const { messages, label = 'Messages', marked, markLabel = 'Here', reveal, onPick } = props;
  const scroller = useRef<HTMLElement>(null);
  const [opened, setOpened] = useState<Record<number, boolean>>({});
  const isLong = messages.length > ALL_DRAWN;
  const virtual = useVirtualizer({
    enabled: isLong,
    count: messages.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 80,
    overscan: 6,
  });
  const items = virtual.getVirtualItems();
  const target = reveal?.index ?? marked ?? undefined;
  // biome-ignore lint/correctness/useExhaustiveDependencies: the key asks for the same message again.
  useEffect(() => {
    if (target === undefined || !scroller.current) return;
    const row = scroller.current.querySelector<HTMLElement>(`[data-index="${target}"]`);
    if (row) scrollWithin(scroller.current, row);
    else virtual.scrollToIndex(target, { align: 'center' });
  }, [target, reveal?.key]);
  const notesOf = (index: number): Note[] | undefined =>
    index === marked ? [{ outcome: 'fail', label: markLabel }] : props.notes?.get(index);
  const [above, below] = [items[0]?.start ?? 0, virtual.getTotalSize() - (items.at(-1)?.end ?? 0)];
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard.
    <section ref={scroller} className="conversation" aria-label={label} tabIndex={0}>
      <ol style={isLong ? { paddingTop: above, paddingBottom: below } : undefined}>
        {(isLong ? items.map(({ index }) => index) : [...messages.keys()]).map((index) => (
          // biome-ignore lint/a11y/useKeyWithClickEvents: a keyboard has the button that `action` gives.
          <li
            key={index}
            ref={isLong ? virtual.measureElement : undefined}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={messages.length}
            aria-current={props.isSelected?.(index) || undefined}
            onClick={onPick && (({ target }) => isPlainClick(target as Element) && onPick(index))}
          >
            <Message
              message={messages[index] as ShownMessage}
              answerer={props.answerer}
              notes={notesOf(index)}
              action={props.action?.(index)}
              wholeAt={props.wholeAt?.(index)}
              open={opened[index] === true}
              toggle={() => setOpened({ ...opened, [index]: !opened[index] })}
            />
          </li>
        ))}
      </ol>
    </section>
  );
}

/** Not on a control, and not the end of selecting text. */
function isPlainClick(target: Element): boolean {
  return !target.closest('button, summary') && getSelection()?.isCollapsed !== false;
}

/** Unlike `scrollIntoView`, it leaves the page where it is. */
function scrollWithin(scroller: HTMLElement, row: HTMLElement): void {
  const { clientHeight, scrollTop } = scroller;
  const shown = (row.offsetHeight > clientHeight && row.querySelector('mark')) || row;
  const top = shown.getBoundingClientRect().top - scroller.getBoundingClientRect().top;
  if (top < 0 || top + shown.offsetHeight > clientHeight)
    scroller.scrollTop = scrollTop + top - Math.max(0, (clientHeight - shown.offsetHeight) / 2);
}
