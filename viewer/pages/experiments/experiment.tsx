import { type ReactNode, useEffect } from 'react';
import { Link, useParams } from 'react-router';
import type { ExperimentDetail } from '../../../src/browse/schema/experiments.ts';
import { address, path, queries, report, useApi } from '../../api.ts';
import {
  count,
  dateTime,
  dollars,
  duration,
  intervalText,
  percent,
  plural,
  shortId,
  UNKNOWN,
} from '../../ui/format.ts';
import { holds } from '../../ui/links.tsx';
import { Card, Page, Stats } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Badge, LOOKS } from '../../ui/status.tsx';
import { SignOff } from '../review/sign-off.tsx';
import { Breakdowns } from './breakdowns.tsx';
import { CaseGrid } from './grid.tsx';
import { CRUMBS, VerdictBadge } from './parts.tsx';
import { Trend } from './trend.tsx';
import { Verdict } from './verdict.tsx';

const CATCH_UP_MS = 5000;

export function ExperimentPage(): ReactNode {
  const { id = '' } = useParams();
  const query = useApi<ExperimentDetail>(path`/viewer/experiments/${id}`);
  return <Loaded query={query}>{(detail) => <Experiment key={detail.id} detail={detail} />}</Loaded>;
}

function Experiment({ detail }: { detail: ExperimentDetail }): ReactNode {
  const { id, name, startedAt, author, models, commit, earlier, baseline, audit, origin, signOff } = detail;
  useCatchingUp(detail);
  const about = [
    `Experiment ${shortId(id)}`,
    dateTime(startedAt),
    author,
    models.join(', '),
    commit && `commit ${commit.slice(0, 8)}`,
  ];
  const auditPage = audit && path`/audits/counterfactual/${audit}`;
  const actions = (
    <>
      {earlier && (
        <Link to={path`/experiments/${id}/compare`}>
          Compare with {earlier === baseline?.id ? 'its baseline' : 'the one before'}
        </Link>
      )}
      {auditPage && holds(auditPage) && <Link to={auditPage}>Counterfactual audit</Link>}
      {!report && <Link to={address('/runs', { experiment: id })}>Its runs</Link>}
    </>
  );
  return (
    <Page
      {...{ title: name, crumbs: CRUMBS, actions }}
      mark={<VerdictBadge row={detail} />}
      about={about.filter(Boolean).join(' · ')}
    >
      <Verdict detail={detail} />
      {!report && signOff && signOff.status !== 'not-required' && (
        <Card title="Sign-off">
          <SignOff experiment={id} />
        </Card>
      )}
      <div className="columns even">
        <Figures detail={detail} />
        {origin === 'suite' && <Trend detail={detail} />}
      </div>
      <CaseGrid detail={detail} />
      <Breakdowns detail={detail} />
    </Page>
  );
}

/** The figures of a large unfinished experiment lag, and must catch up even if the ledger has stopped growing. */
function useCatchingUp({ counts, finished }: ExperimentDetail): void {
  const lags = Object.values(counts).reduce((a, b) => a + b) < finished;
  useEffect(() => {
    if (!lags || report) return;
    const timer = setInterval(
      () => queries.invalidateQueries({ queryKey: ['api'] }, { cancelRefetch: false }),
      CATCH_UP_MS,
    );
    return () => clearInterval(timer);
  }, [lags]);
}

function Figures({ detail }: { detail: ExperimentDetail }): ReactNode {
  const { status, origin, passRate, interval, confidence, allPass, counts, cost, latencyMs, cases, finished } = detail;
  const hasVerdict = status !== 'unchecked' && status !== 'tampered';
  const rates = [
    {
      label: 'Pass rate',
      value: passRate === null ? UNKNOWN : percent(passRate),
      note: interval && `${intervalText(interval)}, at ${percent(confidence)} confidence`,
    },
    ...(allPass ? [{ label: `Passes all ${allPass.k} trials`, value: percent(allPass.chance), note: 'of cases' }] : []),
  ];
  const size = { label: 'Runs', value: count(finished), note: `of ${plural(cases, 'case')}` };
  const spent = [
    {
      label: "The agent's cost",
      value: cost.unknown === 0 ? dollars(cost.total) : cost.total ? `over ${dollars(cost.total)}` : UNKNOWN,
      note:
        cost.unknown > 0
          ? `no price or usage for ${plural(cost.unknown, 'run')}`
          : cost.total !== null && `${dollars(cost.total / cost.known)} a run`,
    },
    {
      label: 'Median latency',
      value: duration(latencyMs.median),
      note: latencyMs.p95 === null ? 'no finished run has a time' : `95% within ${duration(latencyMs.p95)}`,
    },
  ];
  const isScored = status !== 'unchecked' || origin !== 'import';
  const outcomes = (Object.keys(counts) as (keyof typeof counts)[]).filter(
    (outcome) => isScored && counts[outcome] > 0,
  );
  return (
    <Card title="Figures">
      <Stats items={[...(hasVerdict ? rates : []), size, ...spent]} />
      <div className="row">
        {outcomes.map((outcome) => (
          <Badge key={outcome} status={outcome} label={`${LOOKS[outcome].word}: ${count(counts[outcome])}`} />
        ))}
      </div>
    </Card>
  );
}
