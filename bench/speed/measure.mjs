// Times whole processes, each with a fresh home folder, a bare environment and loopback as its only network.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

const SANDBOX = ['--dev-bind', '/', '/', '--unshare-net'];
// Python starts the process, as it can ask for a child's peak memory and Node cannot. Its own start is not timed.
const TIMER = `
import json, os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
seconds, cpu = time.perf_counter() - start, usage.ru_utime + usage.ru_stime
with open(sys.argv[1], "w") as file:
    json.dump({"seconds": seconds, "cpu": cpu, "mib": usage.ru_maxrss / 1024}, file)
sys.exit(os.waitstatus_to_exitcode(status))`;

/** The interpreter itself, as a version manager's shim needs the environment that is taken away here. */
export const python = spawnSync('python3', ['-c', 'import sys; print(sys.executable, end="")'], {
  encoding: 'utf8',
}).stdout;

export const canMeasure = () => Boolean(python) && spawnSync('bwrap', [...SANDBOX, 'true']).status === 0;

export const median = (values) => values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];

/** `command` is given the home folder. Gives `{ seconds, cpu, mib, stdout, home }`. */
export function measure(scratch, cwd, command, variables = {}) {
  const home = mkdtempSync(join(scratch, 'home-'));
  const [args, figures] = [command(home), join(home, 'figures.json')];
  const env = { PATH: `${dirname(process.execPath)}:/usr/bin:/bin`, HOME: home, NO_COLOR: '1', ...variables };
  const options = { cwd, env, encoding: 'utf8', maxBuffer: 2 ** 30 };
  const { status, stdout, stderr } = spawnSync('bwrap', [...SANDBOX, python, '-c', TIMER, figures, ...args], options);
  if (status !== 0) throw new Error(`${args.join(' ')} exited with ${status}\n${stdout.slice(-2000)}${stderr}`);
  return { ...JSON.parse(readFileSync(figures, 'utf8')), stdout, home };
}

/** Runs the contenders in turn, so that a change in the machine's load falls on all. Gives each one's medians. */
export function alternate(rounds, contenders) {
  const entries = Object.entries(contenders).filter(([, contender]) => contender);
  const results = Array.from({ length: rounds }, () => entries.map(([, contender]) => contender()));
  return Object.fromEntries(
    entries.map(([name], index) => {
      const own = results.map((round) => round[index]);
      const figures = Object.keys(own[0]).filter((key) => typeof own[0][key] === 'number');
      const medians = figures.map((key) => [key, median(own.map((result) => result[key]))]);
      return [name, { ...own[0], ...Object.fromEntries(medians) }];
    }),
  );
}
