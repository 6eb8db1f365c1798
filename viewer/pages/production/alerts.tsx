import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Page, Status } from '../../../src/browse/schema/common.ts';
import type { AlertRow } from '../../../src/browse/schema/production.ts';
import { path, useApi } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { useParam } from '../../ui/filters.ts';
import { dateTime, plural, shortId } from '../../ui/format.ts';
import { Card } from '../../ui/page.tsx';
import { Empty, Failure, Loaded } from '../../ui/states.tsx';
import { Badge, Callout } from '../../ui/status.tsx';

const ALERTS = '/viewer/alerts';
const MOST_FIRING = 50;
const UNFOLDED = 3;
const STATES: Record<AlertRow['state'], { status: Status; label: string }> = {
  firing: { status: 'fail', label: 'Firing' },
  ended: { status: 'error', label: 'Fired' },
  resolved: { status: 'pass', label: 'Resolved' },
  noted: { status: 'unchecked', label: 'Noted' },
};

export function FiringAlerts(): ReactNode {
  const { data, error } = useApi<Page<AlertRow>>(ALERTS, { firing: 'true', limit: MOST_FIRING });
  if (!data) return error && <Failure error={error} />;
  const { items, next } = data;
  if (items.length === 0) return null;
  const shown = items.map((alert) => <Alert key={alert.id} alert={alert} />);
  return (
    <Callout tone="bad" title={`${next ? 'Over ' : ''}${plural(items.length, 'alert is', 'alerts are')} firing`}>
      {shown.slice(0, UNFOLDED)}
      {items.length > UNFOLDED && (
        <details>
          <summary>{items.length - UNFOLDED} more</summary>
          {shown.slice(UNFOLDED)}
        </details>
      )}
    </Callout>
  );
}

export function AlertHistory(): ReactNode {
  const [cursor, setCursor] = useParam('before');
  const query = useApi<Page<AlertRow>>(ALERTS, { cursor, limit: 20 });
  const next = query.data?.next;
  const paging = (cursor || next) && (
    <>
      <button type="button" disabled={!cursor} onClick={() => setCursor('')}>
        Newest
      </button>
      <button type="button" disabled={!next} onClick={() => setCursor(String(next))}>
        Older
      </button>
    </>
  );
  return (
    <Card title="What monitors have raised" actions={paging} flush>
      <Loaded query={query}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No alerts">
              A monitor raises one when the pass rate drops, cost or latency shifts, or a new model answers.
              <Command words={['serve', '--monitor', 'suite.yaml']} />
            </Empty>
          ) : (
            <ol className="alert-history">
              {items.map((alert) => (
                <li key={alert.id}>
                  <Badge {...STATES[alert.state]} />
                  <Alert alert={alert} />
                </li>
              ))}
            </ol>
          )
        }
      </Loaded>
    </Card>
  );
}

function Alert({ alert: { monitor, message, raisedAt, examples } }: { alert: AlertRow }): ReactNode {
  return (
    <div className="alert">
      <p>
        <strong>{monitor}:</strong> {message} <span className="small muted raised">{dateTime(raisedAt)}</span>
      </p>
      {examples.length > 0 && (
        <p className="small examples">
          <span className="muted">For example</span>
          {examples.map(({ id, input }) => (
            <Link key={id} className="one-line" to={path`/runs/${id}`}>
              {input || `Run ${shortId(id)}`}
            </Link>
          ))}
        </p>
      )}
    </div>
  );
}
