// Prints what ten times the usual input costs: the ratios of CPU time, less start-up, and of peak memory.
// Usage: node bench/scaling.mjs [workload…], of those in scaling/workloads.mjs and CHECKED below.
import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { WORKLOADS } from './scaling/workloads.mjs';

/** Work that grows with the square of its input comes to 100. */
const TARGET = 20;
/** Less CPU time than this is noise, so a smaller cost counts as this much. */
const LEAST_SECONDS = { command: 0.05, check: 0.0005 };
const CHECKED = {
  replyChecks: { kind: 'reply', usual: 2000, unit: 'characters of a reply' },
  turnChecks: { kind: 'turns', usual: 20, unit: 'turns of a conversation' },
  pathChecks: { kind: 'steps', usual: 400, unit: 'steps of a run' },
};

const here = (file) => join(import.meta.dirname, file);
const scratch = mkdtempSync(join(tmpdir(), 'inquest-scaling-'));
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys({ ...WORKLOADS, ...CHECKED });
const unknown = names.find((name) => !WORKLOADS[name] && !CHECKED[name]);
if (unknown) throw new Error(`There is no workload "${unknown}".`);

function node(args, options) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { ...options, maxBuffer: 2 ** 30 });
  // A finding, and an inconclusive verdict, are results too.
  if (![0, 1, 3].includes(status) || stdout.length === 0) throw new Error(`${args.join(' ')}: ${status}\n${stderr}`);
  return stdout;
}

/** By each command's name, what it used. */
function measure(name, size) {
  const cwd = join(scratch, `${name}-${size}`);
  mkdirSync(join(cwd, 'node_modules'), { recursive: true });
  symlinkSync(here('..'), join(cwd, 'node_modules/agent-inquest'), 'junction');
  symlinkSync(here('../node_modules/better-sqlite3'), join(cwd, 'node_modules/better-sqlite3'), 'junction');
  copyFileSync(here('scaling/suite.mjs'), join(cwd, 'suite.mjs'));
  const USAGE_FILE = join(cwd, 'usage.json');
  // No key, store or secret of the user's is used.
  const env = { PATH: process.env.PATH, HOME: cwd, WORKLOAD: name, SIZE: size, USAGE_FILE };
  const used = {};
  for (const step of WORKLOADS[name].steps) {
    if (typeof step === 'function') step(cwd, size);
    else {
      const [title, words] = step;
      const args = typeof words === 'function' ? words(size) : words;
      node(['--import', here('scaling/usage.mjs'), here('../dist/cli.js'), ...args], { cwd, env });
      const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(readFileSync(USAGE_FILE, 'utf8'));
      used[title] = { seconds: (userCPUTime + systemCPUTime) / 1e6, kilobytes: maxRSS };
    }
  }
  rmSync(cwd, { recursive: true });
  return used;
}

function commandRows(name) {
  const { least = 1, usual } = WORKLOADS[name];
  const [start, small, large] = [least, usual, 10 * usual].map((size) => measure(name, size));
  return Object.keys(start).map((title) => {
    const [before, after] = [small, large].map((used) => used[title].seconds - start[title].seconds);
    const ratio = Math.max(after, 0) / Math.max(before, LEAST_SECONDS.command);
    return { title, after, ratio, memory: [small, large].map((used) => used[title].kilobytes) };
  });
}

/** All the checks together, and each that misses the target or else the worst. */
function checkRows(name) {
  const { kind, usual } = CHECKED[name];
  // The compiler's threads would be counted against whichever check is running.
  const [small, large] = [usual, 10 * usual].map((size) =>
    JSON.parse(node(['--single-threaded', here('scaling/checks.mjs'), kind, size], { env: {} })),
  );
  const rows = Object.entries(large.seconds)
    .map(([title, after]) => ({ title, after, ratio: after / Math.max(small.seconds[title], LEAST_SECONDS.check) }))
    .sort((a, b) => b.ratio - a.ratio);
  const [before, after] = [small, large].map(({ seconds }) => Object.values(seconds).reduce((a, b) => a + b));
  const all = { title: `all ${rows.length}`, after, ratio: after / before, memory: [small.kilobytes, large.kilobytes] };
  return [all, ...rows.filter(({ ratio }, rank) => rank === 0 || ratio > TARGET)];
}

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}; target: CPU at most ${TARGET} times`);
try {
  for (const name of names) {
    const { usual, unit } = WORKLOADS[name] ?? CHECKED[name];
    console.log(`${usual} → ${10 * usual} ${unit}`);
    for (const { title, after, ratio, memory } of WORKLOADS[name] ? commandRows(name) : checkRows(name)) {
      const cpu = `CPU ×${ratio.toFixed(1).padEnd(5)} (${after.toFixed(3)} s)`;
      const peak = memory
        ? `  memory ×${(memory[1] / memory[0]).toFixed(1)} (${Math.round(memory[1] / 1024)} MiB)`
        : '';
      console.log(`  ${title.padEnd(16)} ${cpu}${peak}${ratio > TARGET ? '  MISSED' : ''}`);
      if (ratio > TARGET) process.exitCode = 1;
    }
  }
} finally {
  rmSync(scratch, { recursive: true });
}
