import './again.css';
import { useMutation, useQuery } from '@tanstack/react-query';
import { type ComponentType, type ReactNode, useState } from 'react';
import type { Again, AgainCommand } from '../../../src/browse/schema/again.ts';
import { path, queries, request, useSession } from '../../api.ts';
import { Command } from '../../ui/command.tsx';
import { dateTime } from '../../ui/format.ts';
import { Loaded } from '../../ui/states.tsx';
import { Callout } from '../../ui/status.tsx';

const POLL_MS = 500;

const WORDS: Record<AgainCommand, { about: string; start: string; again: string; running: string }> = {
  drift: {
    about: "Drift repeats this run's reads on today's data, read-only, and names the rows that changed.",
    start: 'Check for drift',
    again: 'Check again',
    running: "Reading today's data…",
  },
  replay: {
    about: "Replay runs today's agent and checks against this recording, with no model and no database.",
    start: 'Replay this run',
    again: 'Replay again',
    running: 'Replaying…',
  },
  explain: {
    about: 'Explain runs the agent many times, putting back code, setup or data one at a time, and names the cause.',
    start: 'Explain (may call a paid model)',
    again: 'Explain again (may call a paid model)',
    running: 'Trying swaps. This can take minutes…',
  },
};

export interface ViewProps<Result> {
  result: Result;
  run: string;
  /** What a further command on this run needs to find its suite. */
  suiteFlag: string[];
}

interface Props<Result> {
  run: string;
  command: AgainCommand;
  View: ComponentType<ViewProps<Result>>;
}

/** The way to start a command on a run, the command itself, and its newest result. */
export function AgainTab<Result>({ run, command, View }: Props<Result>): ReactNode {
  const to = path`/viewer/runs/${run}/${command}`;
  const query = useQuery({
    queryKey: ['api', to],
    queryFn: () => request<Again<Result>>(to),
    // A result is not in the ledger, so nothing else says that there is a new one.
    staleTime: 0,
    refetchInterval: ({ state }) => (state.data?.runningSince && !state.error ? POLL_MS : false),
  });
  return (
    <Loaded query={query}>
      {(again) => (
        <>
          <Starter again={again} command={command} to={to} />
          <div className="stack again" aria-busy={again.runningSince !== null}>
            {again.last?.error && (
              <div role="alert">
                <Callout tone="warn" title="It could not run">
                  <p className="said">{again.last.error}</p>
                </Callout>
              </div>
            )}
            {again.last?.result && (
              <View
                key={again.last.finishedAt}
                result={again.last.result}
                run={run}
                suiteFlag={again.ownSuite ? [] : ['--suite', again.last.suite]}
              />
            )}
          </div>
        </>
      )}
    </Loaded>
  );
}

function Starter({ again, command, to }: { again: Again<unknown>; command: AgainCommand; to: string }): ReactNode {
  const { run, unfit, ownSuite, suites, runningSince, last } = again;
  const words = WORDS[command];
  const roles = useSession().data?.roles;
  const [chosen, choose] = useState(Math.max(0, suites.indexOf(last?.suite ?? '')));
  const start = useMutation({
    mutationFn: () => request<Again<unknown>>(to, { suite: chosen }),
    onSuccess: async (started) => {
      await queries.cancelQueries({ queryKey: ['api', to] });
      queries.setQueryData(['api', to], started);
    },
  });
  const isRunning = runningSince !== null || start.isPending;
  const isAllowed = !unfit && suites.length > 0;
  const lacksRole = command === 'explain' && !roles?.includes('approve');
  const suiteFlag = ownSuite || unfit ? [] : ['--suite', suites[chosen] ?? 'FILE'];
  return (
    <section className="card stack card-body starter" aria-label="Start">
      {unfit && <strong className="said">{unfit}</strong>}
      {!last && <p className={unfit ? 'muted' : undefined}>{words.about}</p>}
      <div className="row">
        {isAllowed && !lacksRole && (
          // It is not disabled, as that would lose a keyboard's place.
          <button
            type="button"
            className={last ? undefined : 'primary'}
            aria-disabled={isRunning}
            onClick={() => isRunning || start.mutate()}
          >
            {last ? words.again : words.start}
          </button>
        )}
        {isAllowed && suites.length > 1 && (
          <select aria-label="Suite" value={chosen} onChange={({ target }) => choose(Number(target.value))}>
            {suites.map((suite, position) => (
              <option key={suite} value={position}>
                {suite}
              </option>
            ))}
          </select>
        )}
        <span role="status" className="muted">
          {isRunning ? words.running : last && `As of ${dateTime(last.finishedAt)}`}
        </span>
        <Command words={[command, run, ...suiteFlag]} />
      </div>
      {start.error && (
        <p role="alert" className="bad">
          {start.error.message}
        </p>
      )}
      {isAllowed && lacksRole && roles && (
        <p className="muted">It can call a paid model, so starting it here needs a token with the role approve.</p>
      )}
      {!unfit && suites.length === 0 && (
        <>
          <p className="muted">
            That runs the suite's code, which this server was not told to allow. To start it from this page, serve with
            {ownSuite ? " this run's suite:" : " a suite that has this run's agent and sources:"}
          </p>
          <Command words={['serve', '--suite', ownSuite ?? 'FILE']} />
        </>
      )}
    </section>
  );
}
