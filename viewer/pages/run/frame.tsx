import './run.css';
import type { ReactNode } from 'react';
import { Link, Navigate, useLocation, useParams } from 'react-router';
import type { RunDetail } from '../../../src/browse/schema/run-detail.ts';
import { ApiError, path, report, useApi } from '../../api.ts';
import { count, dateTime, dollars, duration, shortId } from '../../ui/format.ts';
import { holds, RunLink } from '../../ui/links.tsx';
import { Page, Tabs } from '../../ui/page.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Badge, Callout } from '../../ui/status.tsx';
import { Figures } from './figures.tsx';
import { SealBadge, Unreadable } from './seal.tsx';

const TABS = {
  Overview: '',
  Evidence: '/evidence',
  ...(!report && { Drift: '/drift', Replay: '/replay', Explain: '/explain' }),
};

/** Loads the run that the address names as `:id`, and draws its heading and tabs around its child. */
export function RunFrame({ children }: { children(run: RunDetail): ReactNode }): ReactNode {
  const { id = '' } = useParams();
  const { pathname, search } = useLocation();
  const query = useApi<RunDetail>(path`/viewer/runs/${id}`);
  const { error } = query;
  if (error instanceof ApiError && [409, 410].includes(error.status)) return <Unreadable id={id} error={error} />;
  return (
    <Loaded query={query}>
      {(run) => {
        const base = path`/runs/${run.id}`;
        // A prefix or `latest` can come to mean another run, so the address takes the whole id.
        if (run.id !== id) return <Navigate to={pathname.replace(/^\/runs\/[^/]+/, base) + search} replace />;
        return (
          <div className="run" key={run.id}>
            <Page title={titleOf(run)} crumbs={crumbsOf(run)} mark={<Marks run={run} />} actions={<Totals run={run} />}>
              <Tabs
                label="Views of the run"
                tabs={Object.entries(TABS).map(([label, to]) => ({ label, to: base + to }))}
              />
              <Warnings run={run} />
              {children(run)}
            </Page>
          </div>
        );
      }}
    </Loaded>
  );
}

/** An imported trace's case is only its id, and a benchmark's only a number. */
function titleOf({ case: caseId, name }: RunDetail): string {
  if (caseId === null || /^[0-9a-f]{32}$/.test(caseId)) return name;
  return /^\d+$/.test(caseId) ? `Case ${caseId}` : caseId;
}

function crumbsOf(run: RunDetail): { to: string; label: string }[] {
  const { experiment, name } = run;
  if (experiment === null) return [{ to: '/runs', label: 'Runs' }];
  const to = path`/experiments/${experiment}`;
  return holds(to)
    ? [
        { to: '/experiments', label: 'Experiments' },
        { to, label: titleOf(run) === name ? shortId(experiment) : name },
      ]
    : [];
}

function Marks({ run }: { run: RunDetail }): ReactNode {
  const { id, trial, startedAt, forkOf } = run;
  const facts = [`run ${shortId(id)}`, trial !== null && `trial ${trial}`, startedAt && dateTime(startedAt)];
  return (
    <>
      <Badge status={run.status} />
      <Link to={path`/runs/${id}/evidence`} className="seal-link">
        <SealBadge seal={run.seal} />
      </Link>
      <span className="muted small said">
        {facts.filter(Boolean).join(' · ')}
        {forkOf !== null && (
          <>
            {' · fork of '}
            <RunLink id={forkOf} />
          </>
        )}
      </span>
    </>
  );
}

function Totals({ run: { usage, durationMs } }: { run: RunDetail }): ReactNode {
  const { modelCalls, inputTokens, outputTokens, cost } = usage;
  const tokens = inputTokens === null ? null : inputTokens + (outputTokens ?? 0);
  const figures = {
    Took: duration(durationMs),
    'Model calls': count(modelCalls),
    Tokens: (usage.partial && tokens !== null ? '≥ ' : '') + count(tokens),
    Cost: (usage.costPartial && cost !== null ? '≥ ' : '') + dollars(cost),
  };
  return <Figures items={figures} />;
}

function Warnings({ run: { id, seal, replacedBy } }: { run: RunDetail }): ReactNode {
  return (
    <>
      {!seal.ok && (
        <Callout tone="bad" title="The seal is broken, so do not rely on this run">
          <p>
            The ledger was changed after the run was sealed. <Link to={path`/runs/${id}/evidence`}>See where</Link>
          </p>
        </Callout>
      )}
      {seal.entries[0]?.kind === 'attempt' && (
        <Callout tone="plain" title="An attempt that was cut short and started again">
          <p>It is kept as evidence, and does not count in its experiment.</p>
        </Callout>
      )}
      {replacedBy !== null && (
        <Callout tone="warn" title="More spans came after this was sealed">
          <p>
            <RunLink id={replacedBy}>The newest revision of the trace</RunLink> replaces this one.
          </p>
        </Callout>
      )}
    </>
  );
}
