import { countingToolsOnce, type TrialOptions } from '../agents/coverage.ts';
import { ambient, outside } from '../capture/context.ts';
import { buildRun, MATCHING_VERSION } from '../capture/evidence.ts';
import { guardRealSystems } from '../capture/guards.ts';
import { captureFetch } from '../capture/http/fetch.ts';
import { Recorder } from '../capture/recorder.ts';
import { loadWithoutWriting } from '../capture/scratch.ts';
import { badInput } from '../core/errors.ts';
import type { Harness, Run } from '../core/run.ts';
import { FAULTS_CHECK, type Outcome, outcomeOf, type Score } from '../core/score.ts';
import { Secrets } from '../core/secrets.ts';
import { Judging } from '../models/judging.ts';
import type { ScoredRun, Store } from '../store/store.ts';
import { Assertions } from '../suite/assertions.ts';
import { checksOf } from '../suite/cases.ts';
import { converse } from '../suite/conversation.ts';
import { runLimited } from '../suite/limit.ts';
import type { LoadedSuite } from '../suite/load.ts';
import { Scorer } from '../suite/scoring.ts';
import { type Agent, DEFAULTS } from '../suite/suite.ts';
import { probeChecks } from '../testers/probes/probe.ts';
import { rewindClock } from './clock.ts';
import type { Divergence } from './divergence.ts';
import { standInForKeys } from './keys.ts';
import { databasesOf } from './origin.ts';
import { Replayer } from './replayer.ts';
import { Rerunner } from './rerunner.ts';
import { allDivergences, caseOf, normaliserFor, restore } from './then-and-now.ts';

export interface Replay {
  /** The agent took the same steps and gave the same replies. */
  reproduced: boolean;
  /** Of today's checks. Inconclusive when a miss stopped the replay. */
  outcome: Outcome;
  recordedOutcome: Outcome;
  /** The first one. */
  divergence: Divergence | null;
  divergences: Divergence[];
  scores: Score[];
  notes: string[];
  run: Run;
}

const STALL_MS = 200;

/** Turns this process into one that replays `run`. It must come before the suite is loaded, and is not undone. */
export function prepareReplay(run: Run, { databases = databasesOf(run), rewind = true } = {}): void {
  requireReplayable(run);
  loadWithoutWriting('replay', databases);
  guardRealSystems();
  if (rewind) rewindClock(Date.parse(run.startedAt ?? ''));
  standInForKeys(run);
}

export function requireReplayable(run: Run): void {
  const objection = whyNotReplayable(run);
  if (objection) throw badInput(`Run ${run.id} cannot be replayed: ${objection}.`);
}

export function whyNotReplayable({ id, harness, origin, steps }: Run): string | undefined {
  if (!harness)
    return `it was ${origin === 'import' ? 'imported' : 'logged'}, so it holds no recording of an agent's calls. "inquest show" prints it`;
  if (harness.matching > MATCHING_VERSION) return 'a newer Inquest recorded it. Upgrade Inquest';
  if (steps.some(({ via, parent }) => via === 'proxy' && parent === null))
    return `the proxy recorded only its model calls. Start "inquest proxy --replay ${id}", and run the agent against that`;
  const source = steps.find(({ query }) => query?.fingerprintOnly)?.name;
  return source && `the source ${source} keeps only fingerprints. Record it again without keepRows: false`;
}

/** Runs today's agent and checks against the recording. Only with `rerun` is a command agent's process started. */
export async function replay(
  store: Store,
  { run: recorded, scores: recordedScores }: ScoredRun,
  loaded: LoadedSuite,
  { rerun = false } = {},
): Promise<Replay> {
  const { suite } = loaded;
  const { threadId, given, settings } = recorded.harness as Harness;
  const testCase = caseOf(suite, recorded);
  const timeoutMs = suite.timeoutMs ?? DEFAULTS.timeoutMs;
  const secrets = Secrets.fromEnvironment();
  const normaliser = normaliserFor(recorded, loaded);
  const rerunner = rerun ? new Rerunner(recorded.steps, normaliser, secrets) : undefined;
  const replayer = rerunner ?? new Replayer(recorded.steps, normaliser, secrets);
  const options: TrialOptions = { secrets, handler: replayer, proxyHandler: rerunner };
  const recorder = new Recorder(options);
  replayer.onProgress = () => endIfOver(recorder, replayer, recorded);

  const messages = recorded.messages.slice(0, given);
  const turns = recorded.messages.slice(given).flatMap(({ role, content }) => (role === 'user' ? content : []));
  const script = {
    messages,
    next: () => turns.shift(),
    threadId,
    vars: restore(recorded.vars, testCase?.vars, secrets),
    setup: restore(recorded.setup, suite.setup, secrets),
  };
  captureFetch();
  ambient.onStray = ({ what, tool, source }) => replayer.stray(what, tool !== undefined || source !== undefined);
  // A tester may have broken down before its first message.
  const play = async (): Promise<void> =>
    messages.length > 0 ? converse(suite.agent as Agent, script, recorder) : undefined;
  const { ending } = await runLimited(recorder, timeoutMs, play);
  if (rerun) await outside(() => recorder.cleanUp());
  const run = buildRun(recorder, {
    ...recorded,
    threadId,
    given,
    settings,
    messages,
    // The recorded turns are the script, so whoever ended the conversation then ends it now.
    ending:
      ending.by === 'finished' && ['finished', 'tester-fault'].includes(recorded.ending.by) ? recorded.ending : ending,
    // A replay is quicker than the real thing, and must not flatter a check on latency.
    durationMs: recorded.durationMs,
  });
  run.captured = rerun ? countingToolsOnce(run).captured : recorded.captured;

  const checkers = new Map<string, Replayer>();
  const handlerFor = (name: string): Replayer => {
    const checker = new Replayer(recordedScores.find(({ check }) => check === name)?.steps ?? [], normaliser, secrets);
    checkers.set(name, checker);
    return checker;
  };
  const divergences = allDivergences(recorded, run, replayer, normaliser);
  if (rerunner && !replayer.miss) divergences.push(...rerunner.toolChanges(recorded, run));
  // The database is not there to ask, but the same steps would have left it the same, and taken as long.
  const sameSteps = !rerun && divergences.every(({ kind }) => kind === 'reply');
  const earlier = sameSteps ? recordedScores : [];
  if (sameSteps) run.steps = recorded.steps;
  const peer = async (caseId: string): Promise<Run | undefined> =>
    recorded.experiment === null ? undefined : store.trial(recorded.experiment, caseId, recorded.trial ?? 0);
  const judging = new Judging(suite.judge, undefined, suite.prices);
  const scoring = { recorder, timeoutMs, judging, peer, earlier, recorded: recordedScores, handlerFor };
  const assertions = new Assertions(testCase, scoring);
  if (!replayer.miss) await assertions.afterwards(run);
  const scored = replayer.miss
    ? []
    : [
        ...earlier.filter(({ check }) => check === FAULTS_CHECK),
        ...assertions.scoresFor(run),
        ...(await new Scorer(checksOf(suite, testCase), scoring).score(run, undefined, probeChecks(run))),
      ];
  const scores = scored.map((score): Score => {
    const miss = checkers.get(score.check)?.miss;
    return miss
      ? { check: score.check, outcome: 'inconclusive', reason: `the check cannot run offline: ${miss.message}` }
      : score;
  });

  const lostCase =
    recorded.case !== null && !testCase
      ? [`the suite no longer has the case "${recorded.case}", so only its shared checks ran`]
      : [];
  return {
    reproduced: divergences.length === 0,
    outcome: replayer.miss ? 'inconclusive' : outcomeOf(scores),
    recordedOutcome: outcomeOf(recordedScores),
    divergence: divergences[0] ?? null,
    divergences,
    scores,
    notes: [...replayer.notes, ...lostCase],
    run,
  };
}

/** Stops at a miss, and cuts the run off where the recording was cut off instead of waiting out the time limit. */
function endIfOver(recorder: Recorder, replayer: Replayer, { ending, steps }: Run): void {
  if (replayer.miss) queueMicrotask(() => recorder.interrupt?.({ by: 'interrupted', reason: 'the replay stopped' }));
  const wasCutOff = ending.by === 'timeout' || ending.by === 'interrupted';
  const stalled = (): boolean =>
    steps.some(({ effect, unfinished, output }) => effect && (unfinished || Object(output).ending === 'open'));
  if (wasCutOff && replayer.unused().length === 0 && stalled())
    setTimeout(() => recorder.interrupt?.(ending), STALL_MS);
}
