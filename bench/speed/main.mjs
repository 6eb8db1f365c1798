// Measures Inquest beside its peers, and prints ratios. Usage: npm run bench [-- COMPARISON…]
// Exits with 1 if a target is missed, and 3 if one could not be measured.
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import * as comparisons from './comparisons.mjs';
import { installInquest, installPeer } from './install.mjs';
import { canMeasure, measure } from './measure.mjs';

const PROMPTFOO = 'promptfoo@0.126.0';
const SCENARIO = '@langwatch/scenario@0.4.13';

function refuse(message) {
  console.error(message);
  process.exit(2);
}

const known = new Map(Object.entries(comparisons));
const wanted = process.argv.length > 2 ? process.argv.slice(2) : [...known.keys()];
if (!wanted.every((name) => known.has(name))) refuse(`Name any of: ${[...known.keys()].join(', ')}.`);
if (!canMeasure())
  refuse('The benchmark needs Python 3, and Linux with bubblewrap, which keeps the peers off the network.');
const [major, minor] = process.versions.node.split('.').map(Number);
const runsPromptfoo = major > 22 || (major === 22 && minor >= 22);
if (!runsPromptfoo) console.error('promptfoo needs Node 22.22 or newer, so it is left out.');

const figure = (value, unit) => (value === undefined ? 'not run' : `${Number(value.toPrecision(3))} ${unit}`);
const ratio = (value) => (value < 0.5 ? `1/${Number((1 / value).toPrecision(3))}` : Number(value.toPrecision(3)));
const verdicts = new Set();

function print([work, ours, theirs, unit, beside, target]) {
  const verdict = theirs === undefined ? 'unknown' : ours / theirs <= target ? 'met' : 'MISSED';
  if (target) verdicts.add(verdict);
  const cells = [
    work,
    figure(ours, unit),
    `${beside}: ${figure(theirs, unit)}`,
    theirs > 0 ? ratio(ours / theirs) : '',
  ];
  console.log(`| ${cells.join(' | ')} | ${target ? `${ratio(target)}: ${verdict}` : ''} |`);
}

const scratch = mkdtempSync(join(tmpdir(), 'inquest-bench-'));
try {
  const folders = {
    inquest: installInquest(scratch),
    promptfoo: runsPromptfoo ? installPeer(PROMPTFOO) : undefined,
    scenario: installPeer(SCENARIO),
  };
  const run = (project, command, variables) => measure(scratch, folders[project], command, variables);
  const node = (project, args, variables) => run(project, (home) => [process.execPath, ...args(home)], variables);
  /** Its store is in its own home, or in that of an earlier command. */
  const inquest = (args, variables, earlier) =>
    node(
      'inquest',
      (home) => ['node_modules/.bin/inquest', ...args, '--json', '--store', join(earlier ?? home, 'store')],
      variables,
    );

  console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}; ${PROMPTFOO}, ${SCENARIO}\n`);
  console.log('| Work | Inquest | Beside | Ratio | At most |\n| --- | --- | --- | --- | --- |');
  for (const name of wanted) known.get(name)({ folders, run, node, inquest }).forEach(print);
} finally {
  rmSync(scratch, { recursive: true });
}
process.exitCode = verdicts.has('MISSED') ? 1 : verdicts.has('unknown') ? 3 : 0;
