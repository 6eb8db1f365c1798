// The entry of the process that runs one job of `inquest explain`.
import { writeFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { isJsonObject, tryParse } from '../../core/json.ts';
import { Secrets } from '../../core/secrets.ts';
import { storeLocation } from '../../store/location.ts';
import { openStore } from '../../store/store.ts';
import { sealedSetup } from '../../suite/plan.ts';
import { Spend } from '../../suite/spend.ts';
import { catchStrayErrors } from '../../suite/stray-errors.ts';
import { DEFAULTS } from '../../suite/suite.ts';
import { Watchdog } from '../../suite/watchdog.ts';
import { type Fork, fork } from '../fork/fork.ts';
import { changesSince, loadAgentSuite } from '../origin.ts';
import { prepareReplay } from '../replay.ts';
import { caseOf, restore } from '../then-and-now.ts';
import type { Attempt, Job, Report } from './job.ts';
import { versionsIn } from './versions.ts';

const job = JSON.parse(await text(process.stdin)) as Job;

function finish(result: Report | { error: string }): never {
  writeFileSync(job.out, JSON.stringify(result));
  process.exit(0);
}

/** Goes beneath the capture, so that only the provider sees the other name. */
function askForVersions(versions: Job['versions']): void {
  const real = globalThis.fetch;
  globalThis.fetch = (input, init) => {
    const body = typeof init?.body === 'string' ? tryParse(init.body) : undefined;
    if (!isJsonObject(body) || !Object.hasOwn(versions, String(body.model))) return real(input, init);
    const headers = new Headers(init?.headers ?? (input instanceof Request ? input.headers : undefined));
    headers.delete('content-length');
    return real(input, { ...init, headers, body: JSON.stringify({ ...body, model: versions[String(body.model)] }) });
  };
}

function attemptOf({ run, scores, outcome, reproduced, obstacle, guess }: Fork): Attempt {
  const live = run.steps.filter(({ answeredBy }) => answeredBy === 'live');
  const spend = new Spend();
  spend.addRun({ run: { ...run, steps: live }, scores });
  const { calls, cost, unpriced } = spend.total;
  const chance = live.flatMap(({ name, model, output }) =>
    name === 'random'
      ? [output]
      : (model?.choices.map(({ text, toolCalls }) => [text, toolCalls.map(({ id: _id, ...call }) => call)]) ?? []),
  );
  const unjudged = scores.find(
    (score) => score.outcome === outcome && outcome !== 'pass' && outcome !== 'fail' && score.check !== 'agent',
  );
  const doubt = guess && `${guess} is new, and the data under it could not be put back`;
  return {
    outcome: doubt ? 'inconclusive' : outcome,
    reproduced,
    scores: Object.fromEntries(scores.map((score) => [score.check, score.outcome])),
    obstacle: obstacle ?? doubt ?? (unjudged && `${unjudged.check}: ${unjudged.reason}`),
    versions: versionsIn(live),
    chance: sha256(JSON.stringify(chance)),
    modelCalls: calls,
    cost: unpriced > 0 ? null : cost,
  };
}

try {
  const { world, databases, repeats } = job;
  const store = await openStore(storeLocation(job.store), 'read');
  const recorded = await store.findRun(job.run);
  const { run } = recorded;
  askForVersions(job.versions);
  prepareReplay(run, { databases, rewind: world.clock === 'then' });
  const loaded = await loadAgentSuite(job.suite);
  const { suite } = loaded;
  const report: Report = {
    attempts: [],
    dataChanges: [],
    unchangedReads: [],
    setup: sealedSetup(suite),
    changes: await changesSince(store, run, loaded),
  };
  const secrets = Secrets.fromEnvironment();
  const setup = job.setup ? restore(job.setup, suite.setup, secrets) : (suite.setup ?? {});
  const vars = restore(run.vars, caseOf(suite, run)?.vars, secrets);
  catchStrayErrors(() => undefined);
  new Watchdog(suite.timeoutMs ?? DEFAULTS.timeoutMs, (reason) => finish({ error: `the agent ${reason}` }));
  for (const repeat of repeats) {
    const result = await fork(store, recorded, loaded, { world, setup, vars, repeat });
    report.attempts.push(attemptOf(result));
    if (repeat === repeats[0])
      Object.assign(report, { dataChanges: result.dataChanges, unchangedReads: result.unchangedReads });
    // What stops the first fork stops the others, and a model that is down is slow to say so.
    if (result.obstacle !== undefined && repeat === 0) break;
  }
  finish(report);
} catch (error) {
  finish({ error: messageOf(error) });
}
