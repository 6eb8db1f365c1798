import './review.css';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useRef, useState } from 'react';
import type { Mark, MarkRequest } from '../../../src/browse/schema/review.ts';
import { path, queries, report, request, useApi, useSession } from '../../api.ts';
import { dateTime } from '../../ui/format.ts';
import { ReviewForm, takeFocus } from './form.tsx';

type Outcome = Mark['outcome'];

interface Props {
  /** The run's id, the check's name, and the outcome that the page shows for it. */
  run: string;
  check: string;
  outcome: Outcome;
}

/** The mark on a score, and for the role `approve` the way to make one. A report shows nothing. */
export function MarkScore({ run, check, outcome }: Props): ReactNode {
  const to = path`/viewer/runs/${run}/marks`;
  const mark = useApi<Mark[]>(report ? undefined : to).data?.find((each) => each.check === check);
  const session = useSession().data;
  // The outcome is kept as it was seen, as the page may be read again while the note is typed.
  const [draft, setDraft] = useState<{ seen: Outcome; isRight: boolean }>();
  const opener = useRef<HTMLElement>(null);
  const close = (): void => {
    setDraft(undefined);
    opener.current?.focus();
  };
  const mayMark = session?.roles.includes('approve') && session.actor !== null;
  if (!mark && !mayMark) return null;
  const button = (word: string, isRight: boolean): ReactNode => (
    <button
      type="button"
      aria-label={`Mark ${check} ${word.toLowerCase()}`}
      aria-expanded={draft?.isRight === isRight}
      onClick={({ currentTarget }) => {
        opener.current = currentTarget;
        setDraft({ seen: outcome, isRight });
      }}
    >
      {word}
    </button>
  );
  return (
    <div className="stack mark-score small">
      <div className="row">
        <span role="status" className={mark ? 'said' : 'muted'}>
          {mark ? markText(mark, outcome) : 'This score is'}
        </span>
        {mayMark && (
          <span className="row">
            {button('Right', true)}
            {button('Wrong', false)}
          </span>
        )}
      </div>
      {draft && <MarkForm key={`${draft.isRight} ${draft.seen}`} {...draft} to={to} check={check} close={close} />}
    </div>
  );
}

function markText({ outcome, expected, actor, markedAt, note }: Mark, now: Outcome): string {
  const who = `by ${actor} on ${dateTime(markedAt)}${outcome === now ? '' : `, when it said ${outcome}`}`;
  const said = outcome === expected ? `Marked right ${who}.` : `Marked wrong ${who}: it should be ${expected}.`;
  return note ? `${said} “${note}”` : said;
}

const OPPOSITE: Partial<Record<Outcome, Outcome>> = { pass: 'fail', fail: 'pass' };

interface FormProps {
  to: string;
  check: string;
  seen: Outcome;
  isRight: boolean;
  close(): void;
}

function MarkForm({ to, check, seen, isRight, close }: FormProps): ReactNode {
  const implied = isRight ? seen : OPPOSITE[seen];
  const send = useMutation({
    mutationFn: (mark: MarkRequest) => request<Mark>(to, mark),
    onSettled: () => queries.invalidateQueries({ queryKey: ['api'] }),
  });
  return (
    <ReviewForm
      action={isRight ? 'Save as right' : `Save as wrong${implied ? `: it should ${implied}` : ''}`}
      sending={send}
      cancel={close}
      submit={(fields) => {
        const expected = implied ?? (fields.get('expected') as Outcome);
        send.mutate({ check, outcome: seen, expected, note: String(fields.get('note')) }, { onSuccess: close });
      }}
    >
      {!implied && (
        <label className="field">
          It should have been
          <select name="expected" required ref={takeFocus}>
            <option value="">Choose…</option>
            <option value="pass">Pass</option>
            <option value="fail">Fail</option>
          </select>
        </label>
      )}
      <label className="field">
        Note (optional)
        <input name="note" maxLength={10_000} autoComplete="off" ref={implied && takeFocus} />
      </label>
    </ReviewForm>
  );
}
