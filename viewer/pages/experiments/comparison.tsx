import type { ReactNode } from 'react';
import { useParams } from 'react-router';
import type {
  ExperimentComparison,
  ExperimentDetail,
  ExperimentHistory,
} from '../../../src/browse/schema/experiments.ts';
import { path, report, useApi } from '../../api.ts';
import { useParam } from '../../ui/filters.ts';
import { count, dateTime, plural, shortId } from '../../ui/format.ts';
import { RunLink } from '../../ui/links.tsx';
import { Card, Page, TableHead } from '../../ui/page.tsx';
import { Empty, Loaded } from '../../ui/states.tsx';
import { Badge, Callout, LOOKS } from '../../ui/status.tsx';
import { Differences, PairedTest } from './differences.tsx';
import { CRUMBS, LeftOut, Reasons } from './parts.tsx';

export function ComparisonPage(): ReactNode {
  const { id = '' } = useParams();
  const query = useApi<ExperimentDetail>(path`/viewer/experiments/${id}`);
  return <Loaded query={query}>{(detail) => <Comparing detail={detail} />}</Loaded>;
}

function Comparing({ detail }: { detail: ExperimentDetail }): ReactNode {
  const { id, name, earlier, baseline } = detail;
  const [chosen, choose] = useParam('with');
  const other = chosen || earlier;
  const query = useApi<ExperimentComparison>(other ? path`/viewer/experiments/${id}/compare` : undefined, {
    with: chosen,
  });
  const history = useApi<ExperimentHistory>(path`/viewer/experiments/${id}/history`).data?.items ?? [];
  const options = history.filter((row) => row.id !== id).reverse();
  const picker = !report && options.length > 0 && (
    <label className="field">
      Compare with
      <select value={other ?? ''} onChange={({ target }) => choose(target.value)}>
        {!options.some((row) => row.id === other) && (
          <option value={other ?? ''}>{shortId(other ?? 'Choose one')}</option>
        )}
        {options.map((row) => (
          <option key={row.id} value={row.id}>
            {shortId(row.id)} · {dateTime(row.startedAt)} · {LOOKS[row.status].word}
            {row.id === baseline?.id && ' · baseline'}
          </option>
        ))}
      </select>
    </label>
  );
  const role = other === baseline?.id ? 'its baseline, ' : chosen ? '' : 'the one before it, ';
  return (
    <Page
      title="What changed"
      crumbs={[...CRUMBS, { to: path`/experiments/${id}`, label: name }]}
      about={other && `Experiment ${shortId(id)} (after) against ${role}${shortId(other)} (before)`}
      actions={picker}
    >
      {other ? (
        <Loaded query={query}>{(comparison) => <Comparison comparison={comparison} />}</Loaded>
      ) : (
        <Empty title="There is no earlier experiment of this suite">
          Run it again, and compare that one with this.
        </Empty>
      )}
    </Page>
  );
}

function headlineOf({ comparable, verdict, broke, fixed, paired }: ExperimentComparison): string {
  if (!comparable) return 'Not comparable: they were not measured in the same way';
  if (paired.cases === 0) return 'Not comparable: no case was judged in both';
  const moved = `${plural(broke.total, 'case')} got worse and ${count(fixed.total)} better`;
  if (verdict === 'fail') return `A regression: ${moved}`;
  if (verdict === 'inconclusive') return `Inconclusive: ${moved}`;
  if (broke.total + fixed.total === 0) return 'No case got worse or better';
  return broke.total > 0
    ? `${moved}: no drop beyond noise`
    : `Nothing broke, and ${plural(fixed.total, 'case')} got better`;
}

function Comparison({ comparison }: { comparison: ExperimentComparison }): ReactNode {
  const { verdict, reasons, broke, fixed, comparable } = comparison;
  return (
    <>
      <Callout
        tone={verdict === 'pass' && broke.total > 0 ? 'plain' : LOOKS[verdict].tone}
        title={headlineOf(comparison)}
      >
        <Reasons reasons={reasons} />
        {!comparable && <p>A different score below may come from that, and not from the agent.</p>}
      </Callout>
      <div className="columns">
        <Changes title="Broke" list={broke} none="No case got worse." />
        <Changes title="Fixed" list={fixed} none="No case got better." />
      </div>
      <div className="columns">
        <PairedTest comparison={comparison} />
        <Differences comparison={comparison} />
      </div>
    </>
  );
}

function Changes({
  title,
  list,
  none,
}: {
  title: string;
  list: ExperimentComparison['broke'];
  none: string;
}): ReactNode {
  if (list.total === 0)
    return (
      <Card title={title}>
        <p className="muted">{none}</p>
      </Card>
    );
  return (
    <Card title={title} actions={<span className="muted">{plural(list.total, 'case')}</span>} flush>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard. */}
      <section className="changes" aria-label={`${title}: cases`} tabIndex={0}>
        <table className="breakdown">
          <TableHead names={['Case', 'Before', 'After']} />
          <tbody>
            {list.items.map((change) => (
              <tr key={change.name}>
                <th scope="row">
                  {change.name}
                  <div className="small muted">
                    {change.objection && (title === 'Fixed' ? `Was: ${change.objection}` : change.objection)}
                  </div>
                </th>
                {(['before', 'after'] as const).map((when) => {
                  const { run, status, passed, runs } = change[when];
                  return (
                    <td key={when} className="side">
                      <RunLink id={run}>
                        <span className="unseen">
                          {change.name} {when}:{' '}
                        </span>
                        <Badge status={status} bare />
                        {runs > 1 ? `${passed} of ${runs}` : 'Run'}
                      </RunLink>
                    </td>
                  );
                })}
              </tr>
            ))}
          </tbody>
        </table>
      </section>
      <LeftOut list={list} />
    </Card>
  );
}
