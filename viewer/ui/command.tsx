import { type ReactNode, useState } from 'react';
import { shellWord } from '../../src/core/text.ts';
import { useSession } from '../api.ts';

/** An `inquest` command to paste, aimed at the store on show. */
export function Command({ words }: { words: string[] }): ReactNode {
  return <Snippet text={`inquest ${words.map(shellWord).join(' ')}${useSession().data?.storeFlag ?? ''}`} />;
}

/** Anything to paste into a shell. */
export function Snippet({ text }: { text: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  return (
    <div className="command">
      <code>{text}</code>
      {/* A page that came over plain HTTP has no clipboard. */}
      {navigator.clipboard && (
        <button
          type="button"
          className="quiet"
          onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(text))}
        >
          <span aria-live="polite">{copied === text ? 'Copied' : 'Copy'}</span>
        </button>
      )}
    </div>
  );
}
