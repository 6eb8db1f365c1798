import type { ReactNode } from 'react';

/** A ref for what appears in place of the button that was pressed, so that a keyboard keeps its place. */
export function takeFocus(element: HTMLElement | null): void {
  element?.focus();
}

interface Props {
  /** The words on the button that sends it. */
  action: string;
  sending: { isPending: boolean; error: Error | null };
  submit(fields: FormData): void;
  cancel(): void;
  children: ReactNode;
}

export function ReviewForm({ action, sending, submit, cancel, children }: Props): ReactNode {
  return (
    <form
      className="stack review-form"
      onKeyDown={({ key }) => key === 'Escape' && cancel()}
      onSubmit={(event) => {
        event.preventDefault();
        submit(new FormData(event.currentTarget));
      }}
    >
      {children}
      <div className="row">
        <button type="submit" className="primary" disabled={sending.isPending}>
          {action}
        </button>
        <button type="button" onClick={cancel}>
          Cancel
        </button>
      </div>
      {sending.error && (
        <p role="alert" className="bad">
          {sending.error.message}
        </p>
      )}
    </form>
  );
}
