import type { Audit } from '../core/audit.ts';
import { InquestError } from '../core/errors.ts';
import type { Experiment } from '../core/experiment.ts';
import type { Json } from '../core/json.ts';
import type { CodeSnapshot, Run } from '../core/run.ts';
import { currentScores, type Outcome, outcomeOf, type Score } from '../core/score.ts';
import { clip } from '../core/text.ts';
import { Appender } from './appender.ts';
import type { AuditRow, Backend, Group, StoredPayload } from './backend.ts';
import type { EraseRequest, EraseResult } from './erase.ts';
import { Erasures, isBlank, standIn } from './erased.ts';
import { Feed } from './feed.ts';
import type { Inbox } from './inbox.ts';
import { isServer, storeExists } from './location.ts';
import { MOST_REVISIONS, notFound, resolveId } from './names.ts';
import {
  type Decision,
  type Import,
  type Judgment,
  judgmentPayload,
  type Mark,
  readRunBody,
  type ScoreSheet,
} from './payloads.ts';
import { checkSeal, type SealCheck } from './seal-check.ts';
import { sealed } from './sealed.ts';
import { SqliteBackend } from './sqlite.ts';
import { type Access, openDatabase } from './sqlite-file.ts';
import { type SealedTrace, sealedTrace } from './traces.ts';
import { type Verification, verify } from './verify.ts';

export interface RunListing {
  id: string;
  experiment: string | null;
  case: string | null;
  trial: number | null;
  /** An erased run has no case and no scores. */
  outcome: Outcome | 'erased';
  scores: Score[];
}

export interface ScoredRun {
  run: Run;
  scores: Score[];
}

/** What the ledger still shows of an experiment and its sign-off. */
export interface PastExperiment {
  id: string;
  seq: number;
  /** Without its list of cases, which is the bulk of a plan. Undefined once erased. */
  experiment: Experiment | undefined;
  imported: boolean;
  verdict: Decision['verdict'] | 'erased' | undefined;
  decisionSeq: number | undefined;
}

/** `patienceMs` is how long a server that has gone may take to come back. */
export async function openStore(location: string, access: Access, patienceMs = 60_000): Promise<Store> {
  if (!isServer(location))
    return new Store(new SqliteBackend(await openDatabase(location, access), location), location);
  const { connect, PostgresBackend } = await import('./postgres/backend.ts');
  return new Store(new PostgresBackend(await connect(location, access, patienceMs)), location);
}

export class Store {
  readonly location: string;
  readonly inbox: Inbox;
  readonly feed: Feed;
  private readonly backend: Backend;
  private readonly erasures: Erasures;
  private readonly appender: Appender;
  private lastExperiment: { id: string; seq: number } | undefined;

  constructor(backend: Backend, location: string) {
    this.backend = backend;
    this.erasures = new Erasures(backend);
    this.appender = new Appender(backend);
    this.location = location;
    this.inbox = backend.inbox;
    this.feed = new Feed(backend);
  }

  /** Resolves once the group is durable: true, or false if it was already there. */
  append(...group: Group): Promise<boolean> {
    return this.appender.append(group);
  }

  /** Stores whatever is waiting before it returns, for a process whose event loop is blocked for good. */
  flush(): void {
    this.appender.appendAllNow();
  }

  /** A run or an abandoned attempt, by its id, a unique prefix of it, or `latest`. */
  async findRun(name: string): Promise<ScoredRun> {
    const attempt = await this.backend.get('attempt', name);
    if (attempt) return { run: readRunBody(await this.body(attempt, `The attempt ${name}`)), scores: [] };
    return (await this.run(await resolveId(this.backend, this.location, 'run', name))) as ScoredRun;
  }

  /** Checks the seal of what `findRun` would find. It answers for an erased or tampered run too. */
  async checkSeal(name: string): Promise<SealCheck> {
    if (await this.backend.get('attempt', name)) return checkSeal(this.backend, this.erasures, 'attempt', name);
    return checkSeal(this.backend, this.erasures, 'run', await resolveId(this.backend, this.location, 'run', name));
  }

  /** How many revisions of a trace have been sealed. */
  async revisions(traceId: string): Promise<number> {
    return (await this.backend.idsStartingWith('spans', `${traceId}-`, MOST_REVISIONS)).length;
  }

  /** Undefined for an unknown id. An erased run throws. */
  async run(id: string): Promise<ScoredRun | undefined> {
    const stored = await this.backend.get('run', id);
    if (!stored) return undefined;
    const run = readRunBody(await this.body(stored, `Run ${id}`));
    return { run, scores: scoresIn(await this.surviving(await this.backend.children(stored.seq, 'scores'))) };
  }

  /** By its id, a unique prefix of it, or `latest`. */
  async findExperiment(name: string): Promise<Experiment> {
    const id = await resolveId(this.backend, this.location, 'experiment', name);
    return JSON.parse(await this.body(await this.experimentPayload(id), `Experiment ${id}`)) as Experiment;
  }

  /** A sealed audit of tables, by its id, a unique prefix of it, or `latest`. */
  async findAudit(name: string): Promise<Audit> {
    const id = await resolveId(this.backend, this.location, 'audit', name);
    return JSON.parse(await this.body((await this.backend.get('audit', id)) as StoredPayload, `Audit ${id}`)) as Audit;
  }

  /** Newest first, without erased ones. */
  async *experiments(): AsyncIterable<Experiment> {
    for (const id of await this.backend.newestIds('experiment', Number.MAX_SAFE_INTEGER)) {
      for (const body of await this.surviving([await this.experimentPayload(id)])) yield JSON.parse(body) as Experiment;
    }
  }

  /** Newest first, with erased ones. */
  async history(): Promise<PastExperiment[]> {
    const imported = await this.importedExperiments();
    const history: PastExperiment[] = [];
    for (const id of await this.backend.newestIds('experiment', Number.MAX_SAFE_INTEGER)) {
      const stored = await this.experimentPayload(id);
      const decided = await this.backend.get('decision', id);
      const experiment = await this.content<Experiment>(stored);
      if (experiment?.plan) experiment.plan.cases = [];
      const verdict = decided && ((await this.content<Decision>(decided))?.verdict ?? 'erased');
      history.push({ id, seq: stored.seq, experiment, imported: imported.has(id), verdict, decisionSeq: decided?.seq });
    }
    return history;
  }

  /** The ids of those that came in a bundle. */
  async importedExperiments(): Promise<Set<string>> {
    const experiments = new Set<string>();
    for (const id of await this.backend.newestIds('import', Number.MAX_SAFE_INTEGER)) {
      const record = await this.content<Import>((await this.backend.get('import', id)) as StoredPayload);
      for (const experiment of record?.added.experiment ?? []) experiments.add(experiment);
    }
    return experiments;
  }

  /** The trials of an experiment that were cut short and started again. */
  async attempts(experiment: string): Promise<Run[]> {
    const stored = await this.backend.children(await this.experimentSeq(experiment), 'attempt');
    return (await this.surviving(stored)).map(readRunBody);
  }

  async code(hash: string | undefined): Promise<CodeSnapshot | undefined> {
    const stored = hash === undefined ? undefined : await this.backend.get('code', hash);
    return stored && (JSON.parse(sealed(stored)) as CodeSnapshot);
  }

  async decision(experiment: string): Promise<Decision | undefined> {
    const stored = await this.backend.get('decision', experiment);
    return stored && (JSON.parse(await this.body(stored, `The decision on experiment ${experiment}`)) as Decision);
  }

  /** The marks that stand, on one run or on all: the latest for each run and check. */
  async marks(run?: string): Promise<Mark[]> {
    const stored: StoredPayload[] = [];
    if (run === undefined) {
      for (const id of (await this.backend.newestIds('mark', Number.MAX_SAFE_INTEGER)).reverse())
        stored.push((await this.backend.get('mark', id)) as StoredPayload);
    } else {
      const parent = await this.backend.get('run', run);
      if (parent) stored.push(...(await this.backend.children(parent.seq, 'mark')));
    }
    const marks = (await this.surviving(stored)).map((body) => JSON.parse(body) as Mark);
    // By their own times, as a bundle may bring an old mark late.
    marks.sort((a, b) => Date.parse(a.markedAt) - Date.parse(b.markedAt));
    return [...new Map(marks.map((mark) => [JSON.stringify([mark.run, mark.check]), mark])).values()];
  }

  /** Every ledger entry with its payload, in order, as of one moment. Nothing in it has been checked. */
  audit(): AsyncIterable<AuditRow> {
    return this.backend.audit();
  }

  /** The run of one case and trial. */
  async trial(experiment: string, caseId: string, trial: number): Promise<Run | undefined> {
    const stored = await this.backend.trial(await this.experimentSeq(experiment), caseId, trial);
    return stored && readRunBody(sealed(stored));
  }

  trace(traceId: string): Promise<SealedTrace> {
    return sealedTrace(this.backend, traceId);
  }

  async hasTraces(): Promise<boolean> {
    return (await this.backend.idsStartingWith('spans', '', 1)).length > 0;
  }

  readonly judgments = {
    get: async (key: string): Promise<Json | undefined> => {
      const stored = await this.backend.get('judgment', key);
      return stored && (JSON.parse(sealed(stored)) as Judgment).reply;
    },
    set: async (key: string, reply: Json, run: string): Promise<void> => {
      await this.append(judgmentPayload({ key, run, reply }));
    },
  };

  /** Oldest first. */
  async *runs(experiment?: string, subject?: string): AsyncIterable<RunListing> {
    const parent = experiment === undefined ? undefined : await this.experimentSeq(experiment);
    for await (const { seq, blank, sheets, ...row } of this.backend.runs(parent, subject)) {
      if (blank) await this.erasures.of(seq);
      // An erased sheet of a run that stays was sealed again, without what had to go.
      const scores = scoresIn(sheets.filter((body) => body !== ''));
      yield { ...row, outcome: blank ? 'erased' : outcomeOf(scores), scores };
    }
  }

  /** For going through an experiment's runs one at a time, while the store is also written to. None is erased. */
  async runIds(experiment: string): Promise<string[]> {
    const ids: string[] = [];
    for await (const { id, blank } of this.backend.runs(await this.experimentSeq(experiment))) if (!blank) ids.push(id);
    return ids;
  }

  /** The rest of an experiment's runs, each as an empty run that is inconclusive, so that a verdict can count them. */
  async erasedRuns(experiment: string): Promise<ScoredRun[]> {
    const runs: ScoredRun[] = [];
    let found: Experiment | undefined;
    for await (const row of this.backend.runs(await this.experimentSeq(experiment))) {
      if (!row.blank) continue;
      found ??= await this.findExperiment(experiment);
      runs.push(standIn(row, found, await this.erasures.of(row.seq)));
    }
    return runs;
  }

  async erase(request: EraseRequest): Promise<EraseResult> {
    return (await import('./erase.ts')).erase(this.backend, request);
  }

  /** False once the store's file has been removed. */
  exists(): boolean {
    return storeExists(this.location);
  }

  verify(): Promise<Verification> {
    return verify(this.backend);
  }

  async close(): Promise<void> {
    await this.appender.idle();
    await this.backend.close();
  }

  private async body(stored: StoredPayload, label: string): Promise<string> {
    if (!isBlank(stored)) return sealed(stored);
    const { erasedAt, actor } = await this.erasures.of(stored.seq);
    throw new InquestError(
      'erased',
      `${label} was erased on ${erasedAt.slice(0, 10)} by ${clip(actor)}. Its data is gone.`,
    );
  }

  /** Undefined if it was erased. */
  private async content<T>(stored: StoredPayload): Promise<T | undefined> {
    const [body] = await this.surviving([stored]);
    return body === undefined ? undefined : (JSON.parse(body) as T);
  }

  /** The bodies of those that were not erased. */
  private async surviving(payloads: StoredPayload[]): Promise<string[]> {
    for (const stored of payloads) if (isBlank(stored)) await this.erasures.of(stored.seq);
    return payloads.filter((stored) => !isBlank(stored)).map(sealed);
  }

  /** A plan may list a million cases, and a worker asks for one of its trials at every job. */
  private async experimentSeq(id: string): Promise<number> {
    if (this.lastExperiment?.id === id) return this.lastExperiment.seq;
    const { seq } = await this.experimentPayload(id);
    this.lastExperiment = { id, seq };
    return seq;
  }

  private async experimentPayload(id: string): Promise<StoredPayload> {
    const stored = await this.backend.get('experiment', id);
    if (!stored) throw notFound(this.location, 'experiment', id);
    return stored;
  }
}

function scoresIn(sheets: string[]): Score[] {
  try {
    return currentScores(sheets.flatMap((body) => (JSON.parse(body) as ScoreSheet).scores));
  } catch {
    throw new InquestError('tampered', 'Stored scores are unreadable. Run "inquest verify".');
  }
}
