import './review.css';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { Decision, SignOffChoice } from '../../../src/browse/schema/review.ts';
import { path, queries, report, request, useApi, useSession } from '../../api.ts';
import { dateTime } from '../../ui/format.ts';
import { Loaded } from '../../ui/states.tsx';
import { Badge } from '../../ui/status.tsx';
import { ReviewForm, takeFocus } from './form.tsx';

type Verdict = Decision['verdict'];

/** The decision on the experiment with this id, or the way to make it, or why one may not. A report shows nothing. */
export function SignOff({ experiment }: { experiment: string }): ReactNode {
  const query = useApi<SignOffChoice>(report ? undefined : path`/viewer/experiments/${experiment}/decision`);
  if (report) return null;
  return <Loaded query={query}>{(choice) => <Choice key={choice.experiment} {...choice} />}</Loaded>;
}

export function DecisionBadge({ verdict }: { verdict: Verdict }): ReactNode {
  return verdict === 'approved' ? <Badge status="pass" label="Approved" /> : <Badge status="fail" label="Rejected" />;
}

function Choice({ experiment, decision: earlier, allowed, obstacle }: SignOffChoice): ReactNode {
  const actor = useSession().data?.actor;
  // Null once a form has been cancelled.
  const [intent, setIntent] = useState<Verdict | null>();
  const send = useMutation({
    mutationFn: (reason: string) =>
      request<Decision>(path`/v1/experiments/${experiment}/decision`, { verdict: intent, reason }),
    onSettled: () => queries.invalidateQueries({ queryKey: ['api'] }),
  });
  const decision = send.data ?? earlier;

  if (decision) {
    const isOwn = decision.actor === actor && decision.verdict === intent && !send.isError;
    return (
      <div className="stack sign-off" role="status" tabIndex={-1} ref={intent ? takeFocus : undefined}>
        {intent && !isOwn && <strong>{decision.actor} decided first, so your decision was not recorded.</strong>}
        <p>
          <DecisionBadge verdict={decision.verdict} /> by {decision.actor} on {dateTime(decision.decidedAt)}
        </p>
        {decision.reason && <p className="said">{decision.reason}</p>}
      </div>
    );
  }
  if (!intent) {
    const focus = intent === null ? takeFocus : undefined;
    return (
      <div className="row sign-off">
        {allowed.includes('approved') && (
          <button type="button" className="primary" onClick={() => setIntent('approved')}>
            Approve…
          </button>
        )}
        {allowed.includes('rejected') && (
          <button type="button" ref={focus} onClick={() => setIntent('rejected')}>
            Reject…
          </button>
        )}
        {obstacle && <p className="muted">{obstacle}</p>}
      </div>
    );
  }
  const isApproval = intent === 'approved';
  const cancel = (): void => {
    setIntent(null);
    send.reset();
  };
  return (
    <ReviewForm
      action={isApproval ? 'Confirm approval' : 'Confirm rejection'}
      sending={send}
      cancel={cancel}
      submit={(fields) => send.mutate(String(fields.get('reason')))}
    >
      <p>
        <strong>
          {isApproval ? 'Approve' : 'Reject'} this experiment as {actor}?
        </strong>{' '}
        The decision is sealed, and cannot be changed.
      </p>
      <label className="field">
        {isApproval ? 'Reason (optional)' : 'Reason'}
        <textarea name="reason" rows={2} maxLength={10_000} required={!isApproval} ref={takeFocus} />
      </label>
    </ReviewForm>
  );
}
