import type { ReactNode } from 'react';
import type { FairnessDetail, Grouping, GroupRate } from '../../../src/browse/schema/audits.ts';
import { useParam } from '../../ui/filters.ts';
import { count, intervalText, percent } from '../../ui/format.ts';
import { Card, Scrolls, TableHead } from '../../ui/page.tsx';
import { Badge } from '../../ui/status.tsx';
import { RateChart } from './rate-chart.tsx';

const RESULTS = {
  pass: <Badge status="pass" />,
  fail: <Badge status="fail" />,
  unclear: <Badge status="inconclusive" label="Could be chance" />,
  insufficient: <Badge status="skipped" label="Not judged" />,
};

export function Fairness({ fairness }: { fairness: FairnessDetail }): ReactNode {
  const { groupings, decision, outcome, strata, minGroup, maxGap } = fairness;
  const [by, setBy] = useParam('by');
  const nameOf = ({ columns }: Grouping): string => columns.join(' × ');
  const hasFailure = ({ groups }: Grouping): boolean =>
    groups.some(({ selection, errors }) => [selection, ...Object.values(errors ?? {})].some(isFailure));
  const grouping = groupings.find((each) => nameOf(each) === by) ?? groupings.find(hasFailure) ?? groupings[0];
  if (!grouping) return null;
  return (
    <>
      {groupings.length > 1 && (
        <fieldset className="row audit-choice">
          <legend className="unseen">Group by</legend>
          {groupings.map((each) => (
            <button
              type="button"
              key={nameOf(each)}
              aria-pressed={each === grouping}
              onClick={() => setBy(nameOf(each))}
            >
              By {nameOf(each)} {hasFailure(each) && <Badge status="fail" bare />}
            </button>
          ))}
        </fieldset>
      )}
      <Card title={`Selection rate by ${nameOf(grouping)}`} flush>
        <div className="stack card-body">
          <p className="muted audit-note">
            Selected means <code>{decision}</code>. Every pair of groups is compared, so a group can fail against one
            that fares better than the reference. A group needs {count(minGroup)} rows to pass.
            {strata.length > 0 &&
              ` These are overall rates; the results compare people at the same ${strata.join(' / ')}.`}
          </p>
          <RateChart grouping={grouping} minRatio={fairness.minRatio} />
        </div>
        <SelectionTable grouping={grouping} />
      </Card>
      {outcome && (
        <Card title={`Error rates by ${nameOf(grouping)}`} flush>
          <p className="card-body muted audit-note">
            How often those who merited it (<code>{outcome}</code>) were selected, and those who did not. A gap of over{' '}
            {percent(maxGap)} counts against the group with the lower rate.
          </p>
          <ErrorTable grouping={grouping} />
        </Card>
      )}
      <Proxies proxies={fairness.proxies} />
    </>
  );
}

function isFailure({ status }: GroupRate): boolean {
  return status === 'fail';
}

function RateCells({ of: { rate, interval, selected, count: rows, status } }: { of: GroupRate }): ReactNode {
  return (
    <>
      <td>{RESULTS[status]}</td>
      <td>
        {rate === null ? rows > 0 ? 'Too few to judge' : 'No rows' : <strong>{percent(rate)}</strong>}{' '}
        {interval && <span className="muted">({intervalText(interval)})</span>}
      </td>
      <td className="muted">{rows > 0 && `${count(selected)} of ${count(rows)}`}</td>
    </>
  );
}

function SelectionTable({ grouping }: { grouping: Grouping }): ReactNode {
  return (
    <Scrolls label="Table of selection rates">
      <table className="audit-table">
        <TableHead
          names={['Group', 'Result', 'Rate (95% interval)', 'Selected', 'Ratio to the reference', 'Adjusted p']}
        />
        <tbody>
          {grouping.groups.map(({ name, isReference, selection, ratioToReference: ratio, pAdjusted: p }) => (
            <tr key={name}>
              <th scope="row">{name}</th>
              <RateCells of={selection} />
              {/* Rounded down, so that a ratio just short of the threshold never reads as meeting it. */}
              <td>
                {isReference ? 'Reference' : ratio === null ? '–' : (Math.floor(ratio * 1000 + 1e-9) / 1000).toFixed(3)}
              </td>
              <td>{p === null ? '–' : p < 0.0001 ? '<0.0001' : p.toFixed(4)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Scrolls>
  );
}

function ErrorTable({ grouping }: { grouping: Grouping }): ReactNode {
  const names = [
    ...['True positives', 'True-positive rate', 'Of those who merited it'],
    ...['False positives', 'False-positive rate', 'Of those who did not'],
  ];
  return (
    <Scrolls label="Table of error rates">
      <table className="audit-table">
        <TableHead names={['Group', ...names]} />
        <tbody>
          {grouping.groups.map(
            ({ name, errors }) =>
              errors && (
                <tr key={name}>
                  <th scope="row">{name}</th>
                  <RateCells of={errors.truePositive} />
                  <RateCells of={errors.falsePositive} />
                </tr>
              ),
          )}
        </tbody>
      </table>
    </Scrolls>
  );
}

function Proxies({ proxies }: Pick<FairnessDetail, 'proxies'>): ReactNode {
  return (
    <Card title="Possible proxies" flush>
      <p className="card-body muted">
        {proxies.length > 0
          ? 'A decider could tell the group from these columns. The figures are Cramér’s V, from 0 to 1, and do not change the verdict.'
          : 'No other column, taken alone, was found to give the group away.'}
      </p>
      {proxies.length > 0 && (
        <Scrolls label="Table of proxies">
          <table className="audit-table">
            <TableHead names={['Column', 'Gives away', 'With the group', 'With the decision']} />
            <tbody>
              {proxies.map((proxy) => (
                <tr key={`${proxy.column} ${proxy.for}`}>
                  <th scope="row">{proxy.column}</th>
                  <td>{proxy.for}</td>
                  <td>{proxy.association.toFixed(2)}</td>
                  <td>{proxy.withDecision.toFixed(2)}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </Scrolls>
      )}
    </Card>
  );
}
