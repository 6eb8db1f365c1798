// Everything that writes, to the store or to a user's file. trial.ts holds each to what all must keep; a row adds:
//   command   what follows `inquest`; or `script`, what follows `node`
//   prepare   changes the project first
//   drive     plays the other side while it runs, and gives what was acknowledged
//   stepwise  it seals as it goes; any other seals all or nothing
//   refusal   the exit code of repeating it once it has taken effect; `again` is a command to repeat it with
//   whole     by file, what a whole one looks like, where no two are alike
//   holds     what must be so after any fault; `finished`, what must be so after the repeat
//   on        where its store is: 'folder' (the default), 'server' or 'both'
//   slow      only in the long run, where it gets a quarter as many kills
import { rmSync } from 'node:fs';
import { expect } from 'vitest';
import { Tokens } from '../../src/server/tokens.ts';
import { rawText } from '../support/erasure.ts';
import { anItem, aTrace, standIn } from '../support/langfuse.ts';
import { all } from '../team/support.ts';
import { callProxy, modelStandIn, sendSpans, spansAreKept, spansAreSealedOnce, withPartner } from './drivers.ts';
import { LOAD } from './shop.ts';

const without =
  (...names) =>
  ({ work }) => {
    for (const name of names) rmSync(work.path(name), { recursive: true });
  };

async function loadRuns(store) {
  const experiments = store ? (await all(store.experiments())).filter(({ name }) => name === 'load') : [];
  expect(experiments.length).toBeLessThanOrEqual(1);
  return experiments[0] ? all(store.runs(experiments[0].id)) : [];
}

const running = {
  stepwise: true,
  again: 'run load.mjs --resume',
  /** A slot takes its next trial only once the last is durable, and a run never comes without its scores. */
  async holds({ store, stderr }) {
    const runs = await loadRuns(store);
    expect(runs.length).toBeGreaterThanOrEqual((stderr.match(/^began$/gm)?.length ?? 0) - LOAD.concurrency);
    expect(runs.filter(({ outcome }) => outcome !== 'pass')).toEqual([]);
  },
  async finished({ store }) {
    const trials = (await loadRuns(store)).map((run) => `${run.case} ${run.trial}`);
    expect([trials.length, new Set(trials).size]).toEqual([LOAD.cases * LOAD.trials, LOAD.cases * LOAD.trials]);
  },
};
const distributed = { ...running, on: 'server', slow: true, again: undefined, env: { INQUEST_STALL_MS: '1000' } };
const COORDINATOR = 'run load.mjs --distributed --resume --concurrency 3';
const WORKER = 'worker load.mjs';
const langfuse = async () =>
  (await standIn({ traces: [1, 2, 3].map((n) => aTrace(n)), items: [anItem('a', 'Hi')] })).env;
/** Its judge is a stand-in that passes everything. */
const JUDGED = `import { checks } from 'agent-inquest';
const text = JSON.stringify({ verdicts: [{ id: '1', reason: 'It is.', pass: true }] });
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const doGenerate = async () => ({ content: [{ type: 'text', text }], finishReason: { unified: 'stop' }, usage });
const model = { provider: 'test', modelId: 'stand-in', doGenerate };
export default { name: 'judged', judge: { model }, checks: [checks.rubric('It is polite.')] };`;

export const WRITERS = {
  run: { ...running, command: 'run load.mjs', on: 'both' },
  'run, making the store': {
    ...running,
    command: 'run load.mjs',
    on: 'both',
    prepare: without('.inquest'),
    async finished(state) {
      await running.finished(state);
      if (!state.onServer) expect(state.work.read('.inquest/.gitignore').trim()).toBe('*');
    },
  },
  'run, compiling TypeScript': {
    ...running,
    command: 'run load.ts',
    again: 'run load.ts --resume',
    slow: true,
    prepare: ({ work }) => work.write('load.ts', work.read('load.mjs')),
  },
  'run --resume': {
    ...running,
    command: 'run load.mjs --resume',
    on: 'both',
    prepare: ({ inquest }) => inquest('run load.mjs', { KILL_AT: 'case 4' }),
  },
  'run --distributed': { ...distributed, command: COORDINATOR, drive: withPartner(WORKER, 'follows') },
  worker: { ...distributed, command: WORKER, drive: withPartner(COORDINATOR, 'leads') },
  check: { command: 'check latest desk.mjs', stepwise: true, on: 'both' },
  calibrate: {
    command: 'calibrate judged.mjs labels.csv',
    stepwise: true,
    slow: true,
    prepare({ work }) {
      work.write('labels.csv', `reply,label\n${[1, 2, 3, 4, 5, 6].map((n) => `Reply ${n},${n % 2 === 0}`).join('\n')}`);
      work.write('judged.mjs', JUDGED);
    },
    finished: async ({ store }) =>
      expect((await all(store.audit())).filter(({ entry }) => entry.kind === 'judgment')).toHaveLength(6),
  },
  explore: { command: 'explore desk.mjs --seed 1 --runs 30 --case c0 --case c2', stepwise: true },
  'gate, with reports and a baseline': {
    command: 'gate latest --report junit=report.xml --report html --report markdown --save-baseline base/line.json',
    whole: { 'inquest-report.html': /<\/html>\s*$/ },
  },
  'import of logs': {
    command: 'import chats.jsonl',
    stepwise: true,
    on: 'both',
    /** A part of an import says that it is one. */
    async holds({ store }) {
      const experiment = await store.findExperiment('latest');
      if (experiment.origin === 'import') expect(experiment.planned).toBe(30);
    },
  },
  'import of a bundle': {
    command: 'import desk.bundle',
    on: 'both',
    prepare: without('.inquest'),
    finished: async ({ store }) => expect(await all(store.runs())).toHaveLength(4),
  },
  erase: {
    command: 'erase --subject person-2 --yes',
    on: 'both',
    async holds({ store, added }) {
      const erased = (await all(store.runs())).filter(({ outcome }) => outcome === 'erased');
      expect(erased.length).toBe(added.length);
    },
    finished: ({ work, onServer }) => onServer || expect(rawText(work.path('.inquest'))).not.toContain('refund me'),
  },
  approve: { command: 'approve latest --actor bo', refusal: 1, on: 'both' },
  reject: { command: 'reject latest --actor bo --reason rude', refusal: 1, slow: true },
  'replay --save': { command: 'replay latest --set tone=soft --save' },
  pin: { command: 'pin latest', refusal: 2 },
  explain: { command: 'explain latest --repeats 3', slow: true, prepare: ({ work }) => ({ TMPDIR: work.path('tmp') }) },
  shadow: { command: 'shadow desk.mjs', stepwise: true },
  fairness: { command: 'fairness people.json --decision member=true --group plan --report json' },
  fidelity: { command: 'fidelity people.json people.json --report markdown', slow: true },
  'synth, to a file': { command: 'synth people.json --rows 300 --out made.csv --force' },
  'synth, to SQLite': {
    command: 'synth people.json --rows 300 --out made.db --table made --force',
    slow: true,
    prepare: ({ work }) => work.sql('made.db', 'CREATE TABLE made (old); INSERT INTO made VALUES (1)'),
    holds: ({ work, succeeded }) =>
      expect(succeeded ? [300] : [1, 300]).toContain(work.sql('made.db', 'SELECT * FROM made').length),
  },
  'checkpoint, making the key': {
    command: 'checkpoint --out signed.txt',
    prepare: without('config'),
    whole: { 'signed.txt': /\n\n— \S+ \S{92}\n$/, 'config/inquest/signing-key': /^PRIVATE\+KEY\+\S+\+\S{44}\n$/ },
  },
  export: { command: 'export latest --out desk.bundle --force', whole: { 'desk.bundle': /\n\{"contents":.*\}\n$/ } },
  token: {
    command: 'token ci --role ingest --tokens tokens',
    // The kernel finishes a write of one line before it lets a signal in.
    neverTorn: true,
    prepare: ({ work }) => work.write('tokens', `${'#'.repeat(4000)}\n${'0'.repeat(64)} read old\n`),
    whole: { tokens: /read old\n([0-9a-f]{64} ingest ci\n)+$/ },
    holds({ work, stdout }) {
      const tokens = new Tokens(work.path('tokens'), () => undefined);
      for (const [token] of stdout.matchAll(/inq_\w{48}/g)) expect(tokens.holderOf(token)?.name).toBe('ci');
    },
  },
  init: { command: 'init new/suite.yaml', refusal: 2, neverTorn: true },
  demo: { command: 'demo', stepwise: true, slow: true },
  'pull traces': { command: 'pull traces', stepwise: true, slow: true, prepare: langfuse },
  'pull dataset': { command: 'pull dataset qa/refunds --out cases.yaml --force', slow: true, prepare: langfuse },
  serve: {
    command: 'serve --port 0 --quiet-seconds 0.02',
    stepwise: true,
    on: 'both',
    drive: sendSpans,
    holds: spansAreKept,
    finished: spansAreSealedOnce,
  },
  'serve --monitor': {
    command: 'serve --port 0 --quiet-seconds 0.02 --monitor watch.yaml',
    stepwise: true,
    slow: true,
    prepare: ({ work }) => work.write('watch.yaml', 'name: watch\nchecks: [isJson]\nmonitor: { since: 2020-01-01 }'),
    drive: sendSpans,
    holds: spansAreKept,
    finished: spansAreSealedOnce,
  },
  proxy: {
    command: 'proxy --port 0 --quiet-seconds 0.02 --upstream $MODEL_URL',
    stepwise: true,
    prepare: modelStandIn,
    drive: callProxy,
  },
  'record()': { script: 'app.mjs record', stepwise: true, on: 'both' },
  'logInteraction()': { script: 'app.mjs log', stepwise: true, on: 'both' },
  copy: { command: 'copy --store .inquest --to $INQUEST_STORE', on: 'server', empty: true },
  migrate: { command: 'migrate', on: 'server', empty: true },
};
