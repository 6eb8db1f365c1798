import './review.css';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Review } from '../../../src/browse/schema/review.ts';
import { path, useApi } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { count, dateTime, shortId } from '../../ui/format.ts';
import { Card, Page } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Queue } from './queue.tsx';
import { DecisionBadge } from './sign-off.tsx';

export function ReviewPage(): ReactNode {
  return (
    <Page title="Review" about="Sign off a change of model, and see where people disagree with a check.">
      <Loaded query={useApi<Review>('/viewer/review')}>
        {(review) => (
          <>
            <Queue {...review} />
            <div className="columns">
              <Decided {...review} />
              <Marks {...review} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Decided({ decided }: Review): ReactNode {
  return (
    <Card title="Recently decided" flush>
      {decided.length === 0 && <Empty title="Nothing has been decided yet" />}
      {decided.map(({ experiment, name, verdict, actor, reason, decidedAt }) => (
        <div key={experiment} className="decided">
          <div className="row">
            <DecisionBadge verdict={verdict} />
            <Link to={path`/experiments/${experiment}`}>
              {name} {shortId(experiment)}
            </Link>
            <span className="muted small">
              {actor} · {dateTime(decidedAt)}
            </span>
          </div>
          {reason && <p className="said">{reason}</p>}
        </div>
      ))}
    </Card>
  );
}

function Marks({ marks }: Review): ReactNode {
  if (marks.length === 0) {
    return (
      <Card title="Marked scores" flush>
        <Empty title="No score has been marked yet">
          <p>
            Open <Link to="/runs">a run</Link> and mark a score right or wrong. <code>inquest calibrate</code> then
            measures the check against those marks.
          </p>
        </Empty>
      </Card>
    );
  }
  return (
    <Card title="Marked scores" flush>
      <table className="marks">
        <thead>
          <tr>
            <th scope="col">Check</th>
            <th scope="col" className="number">
              Right
            </th>
            <th scope="col" className="number">
              Wrong
            </th>
            <th scope="col">Last marked</th>
          </tr>
        </thead>
        <tbody>
          {marks.map(({ check, right, wrong, run }) => (
            <tr key={check}>
              <th scope="row">{check}</th>
              <td className="number">{count(right)}</td>
              <td className="number">{count(wrong)}</td>
              <td>
                <Link to={path`/runs/${run}`}>{shortId(run)}</Link>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <div className="stack awaiting">
        <p className="muted">
          Measure today's checks against these marks. Reviewed runs are not a random sample, so the figures describe
          only them.
        </p>
        {[...new Set(marks.map(({ suite }) => suite ?? 'SUITE'))].map((suite) => (
          <Command key={suite} words={['calibrate', suite]} />
        ))}
      </div>
    </Card>
  );
}
