// Each comparison checks that both sides did the work, and gives rows of [work, ours, theirs, unit, beside, target].
// A target is the highest that ours / theirs may be. A peer that is missing leaves theirs undefined.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { alternate, python } from './measure.mjs';

const PROMPTFOO = 'node_modules/.bin/promptfoo';
const QUIET = { PROMPTFOO_DISABLE_TELEMETRY: '1', PROMPTFOO_DISABLE_UPDATE: '1' };

function passing(count, result) {
  assert.equal(Number(/"pass": ?(\d+)/.exec(result.stdout)?.[1]), count);
  return result;
}

export function cases({ node, inquest, folders }) {
  const ours = (count) => passing(count, inquest(['run', 'instant.suite.mjs'], { CASES: count }));
  const sample = join(ours(10_000).home, 'store/inquest.db');
  const theirs = () => {
    const flags = ['-j', '16', '--no-cache', '--no-table', '--no-progress-bar'];
    const args = () => [PROMPTFOO, 'eval', '-c', 'promptfoo.config.mjs', ...flags];
    const result = node('promptfoo', args, { ...QUIET, CASES: 10_000 });
    const stored = new Database(join(result.home, '.promptfoo/promptfoo.db'), { readonly: true });
    assert.equal(stored.prepare('SELECT count(*) FROM eval_results WHERE success').pluck().get(), 10_000);
    stored.close();
    return result;
  };
  const { small, bare, large, peer } = alternate(3, {
    small: () => ours(10_000),
    bare: () => node('inquest', (home) => ['bare-inserts.mjs', sample, join(home, 'bare.db')], { CASES: 10_000 }),
    large: () => ours(100_000),
    peer: folders.promptfoo && theirs,
  });
  const verified = inquest(['verify'], {}, large.home);
  const { ok, entries } = JSON.parse(verified.stdout);
  assert(ok);
  return [
    ['10,000 cases', small.seconds, peer?.seconds, 's', 'promptfoo', 1 / 20],
    ['10,000 cases, memory', small.mib, peer?.mib, 'MiB', 'promptfoo', 1 / 4],
    ['10,000 cases', small.seconds, bare.seconds, 's', 'bare inserts', 3],
    ['100,000 cases', large.seconds, small.seconds, 's', 'our 10,000', 11],
    ['100,000 cases, memory', large.mib, small.mib, 'MiB', 'our 10,000', 2],
    [
      `verify, ${Math.round(entries / verified.seconds)} entries a second`,
      verified.seconds,
      large.seconds,
      's',
      'running them',
    ],
  ];
}

export function start({ node, folders }) {
  const ours =
    (...words) =>
    () =>
      node('inquest', () => ['node_modules/.bin/inquest', ...words]);
  // In a new home promptfoo first makes its database, which a user waits for only once.
  const HOME = folders.promptfoo && node('promptfoo', () => [PROMPTFOO, '--version'], QUIET).home;
  const theirs = (...words) => HOME && (() => node('promptfoo', () => [PROMPTFOO, ...words], { ...QUIET, HOME }));
  const times = alternate(15, {
    version: ours('--version'),
    peerVersion: theirs('--version'),
    help: ours('--help'),
    peerHelp: theirs('--help'),
    commandHelp: ours('run', '--help'),
    peerCommandHelp: theirs('eval', '--help'),
    nothing: () => node('inquest', () => ['--input-type=module', '--eval', '']),
  });
  return [
    ['--version', times.version.seconds, times.peerVersion?.seconds, 's', 'promptfoo', 1 / 15],
    ['--help', times.help.seconds, times.peerHelp?.seconds, 's', 'promptfoo', 1 / 15],
    ["One command's --help", times.commandHelp.seconds, times.peerCommandHelp?.seconds, 's', 'promptfoo'],
    ['--help', times.help.seconds, times.nothing.seconds, 's', 'Node doing nothing'],
  ];
}

export function conversations({ node, inquest }) {
  const { ours, theirs } = alternate(5, {
    ours: () => passing(200, inquest(['run', 'conversations.suite.mjs'])),
    theirs: () =>
      passing(
        200,
        node('scenario', () => ['scenario.mjs'], { SCENARIO_HEADLESS: 'true' }),
      ),
  });
  return [['200 conversations', ours.seconds, theirs.seconds, 's', 'scenario', 1 / 5]];
}

export function fingerprint({ node, run }) {
  const read = (result) => ({
    ...result,
    hash: JSON.parse(result.stdout).hash,
    call: JSON.parse(result.stdout).seconds,
  });
  const { ours, compatible, theirs } = alternate(3, {
    ours: () => read(node('inquest', () => ['fingerprint.mjs'])),
    compatible: () => read(node('inquest', () => ['fingerprint.mjs', 'python'])),
    theirs: () => read(run('inquest', () => [python, 'fingerprint.py'])),
  });
  assert.equal(compatible.hash, theirs.hash);
  return [
    ['A million rows, made and fingerprinted', ours.seconds, theirs.seconds, 's', 'Python', 1.5],
    ['The fingerprint alone', ours.call, theirs.call, 's', 'Python', 1.5],
    ["The same with compat: 'python'", compatible.call, theirs.call, 's', 'Python', 1.5],
  ];
}

export function size({ folders }) {
  const megabytes = (cwd, paths = ['node_modules']) =>
    paths.length &&
    /(\d+)\stotal/.exec(
      execFileSync('du', ['-s', '-c', '-B1', ...paths], { cwd, env: { PATH: process.env.PATH } }),
    )[1] / 1e6;
  const required = (folder) => {
    const { packages } = JSON.parse(readFileSync(join(folder, 'package-lock.json'), 'utf8'));
    const optional = Object.keys(packages).filter((path) => packages[path].optional && existsSync(join(folder, path)));
    return megabytes(folder) - megabytes(folder, optional);
  };
  const { inquest, promptfoo } = folders;
  return [
    ['Installed size', megabytes(inquest), promptfoo && megabytes(promptfoo), 'MB', 'promptfoo', 1 / 3],
    ['The same without optional dependencies', required(inquest), promptfoo && required(promptfoo), 'MB', 'promptfoo'],
  ];
}

// A bare query is so quick that it takes many more to stand out from the noise of starting Node.
const EFFECTS = { model: ['A model call', 10], stream: ['A streamed call', 10], query: ['A query', 100] };

/**
 * Start-up, and what a run itself costs, are taken out by also timing as many runs that do nothing. It goes by CPU time:
 * `fetch` idles between calls, and on the clock the recording would hide in that wait.
 */
export function capture({ node, inquest }) {
  const RUNS = 200;
  return Object.entries(EFFECTS).map(([EFFECT, [name, PER_RUN]]) => {
    const recorded = (count) => passing(RUNS, inquest(['run', 'calls.suite.mjs'], { EFFECT, RUNS, PER_RUN: count }));
    const bare = (count) => node('inquest', () => ['calls.mjs'], { EFFECT, RUNS, PER_RUN: count });
    const times = alternate(3, {
      recorded: () => recorded(PER_RUN),
      recordedIdle: () => recorded(0),
      bare: () => bare(PER_RUN),
      bareIdle: () => bare(0),
    });
    const each = (side) => ((times[side].cpu - times[`${side}Idle`].cpu) * 1000) / (RUNS * PER_RUN);
    const added = (each('recorded') - each('bare')).toFixed(2);
    return [`${name}, recorded and sealed: ${added} ms added`, each('recorded'), each('bare'), 'CPU-ms', 'unrecorded'];
  });
}

export function replay({ inquest }) {
  return [10, 2000].map((PER_RUN) => {
    const variables = { EFFECT: 'model', RUNS: 1, PER_RUN };
    const record = () => inquest(['run', 'calls.suite.mjs'], variables);
    const { home } = record();
    const { live, replayed } = alternate(3, {
      live: record,
      replayed: () => inquest(['replay', 'latest'], variables, home),
    });
    assert(JSON.parse(replayed.stdout).reproduced);
    const work = `replay of ${PER_RUN} model calls, ${Math.round(PER_RUN / replayed.seconds)} a second`;
    return [work, replayed.seconds, live.seconds, 's', 'recording them'];
  });
}
