// The trials a second of four workers against one, with an agent that waits 200 ms, on each queue. It starts its own
// PostgreSQL and Valkey. With --recovery it times instead how soon a killed worker's trial begins again.
// Usage: node bench/workers.mjs [--recovery]
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createJiti } from 'jiti';

const TARGET = 3.5;
const MOST_RECOVERY_SECONDS = 30;
const TRIALS_PER_WORKER = 200;
const SUITE = `export default {
  name: 'waiting',
  agent: async ({ threadId }) => {
    process.stdout.write('begins\\n');
    await new Promise((resolve) => setTimeout(resolve, 200));
    return threadId;
  },
  cases: [{ id: 'wait', input: 'Hello' }],
};`;

const { PASSWORD, startServer } = await createJiti(import.meta.url).import('../test/support/databases.ts');
const scratch = mkdtempSync(join(tmpdir(), 'inquest-bench-'));
writeFileSync(join(scratch, 'suite.mjs'), SUITE);
const children = [];

function inquest(env, ...args) {
  const options = { cwd: scratch, env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'inherit'] };
  const child = spawn(process.execPath, [join(import.meta.dirname, '../dist/cli.js'), ...args], options);
  children.push(child);
  const spoke = once(child.stdout, 'data');
  child.stdout.resume();
  return { child, spoke, ended: once(child, 'exit') };
}

async function startWorkers(env, count) {
  const workers = Array.from({ length: count }, () => inquest(env, 'worker', 'suite.mjs'));
  await Promise.all(workers.map(({ spoke }) => spoke));
  return workers;
}

async function stop(processes) {
  for (const { child } of processes) child.kill();
  await Promise.all(processes.map(({ ended }) => ended));
}

/** From the sealing of the experiment to that of its last run, by the ledger's own times. */
async function throughput(env, sql, count) {
  const workers = await startWorkers(env, count);
  const trials = TRIALS_PER_WORKER * count;
  await inquest(env, 'run', 'suite.mjs', '--distributed', '--trials', String(trials)).ended;
  await stop(workers);
  const [{ runs, first, last }] = await sql(`
    SELECT count(*) FILTER (WHERE kind = 'run') AS runs, min(time) AS first, max(time) AS last FROM inquest.ledger
    WHERE seq >= (SELECT max(seq) FROM inquest.ledger WHERE kind = 'experiment')`);
  if (Number(runs) !== trials) throw new Error(`${runs} of ${trials} runs were sealed`);
  return (trials * 1000) / (Date.parse(last) - Date.parse(first));
}

async function scaling(name, env, sql) {
  const one = await throughput(env, sql, 1);
  const four = await throughput(env, sql, 4);
  const ratio = four / one;
  console.log(
    `${name.padEnd(11)} one ${one.toFixed(1)}/s, four ${four.toFixed(1)}/s, ratio ${ratio.toFixed(2)} (target: at least ${TARGET})`,
  );
  return ratio >= TARGET;
}

/** The other worker has a full queue before it all the while. */
async function recovery(name, env, sql) {
  const [doomed, other] = await startWorkers(env, 2);
  const run = inquest(env, 'run', 'suite.mjs', '--distributed', '--trials', '5000');
  await sleep(5000);
  await once(doomed.child.stdout, 'data');
  doomed.child.kill('SIGKILL');
  const killedAt = Date.now();
  let again = [];
  while (again.length === 0 && Date.now() - killedAt < 2000 * MOST_RECOVERY_SECONDS) {
    await sleep(2000);
    again = await sql(`SELECT body::json->>'startedAt' AS at FROM inquest.payloads WHERE body LIKE '%"redelivered"%'`);
  }
  await stop([run, other]);
  const seconds =
    again.length === 0 ? Infinity : (Math.max(...again.map(({ at }) => Date.parse(at))) - killedAt) / 1000;
  console.log(
    `${name.padEnd(11)} began again after ${seconds.toFixed(1)} s (target: at most ${MOST_RECOVERY_SECONDS})`,
  );
  return seconds <= MOST_RECOVERY_SECONDS;
}

const measure = process.argv.includes('--recovery') ? recovery : scaling;
const load = () => loadavg()[0].toFixed(1);
console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}, load ${load()}`);
const postgres = await startServer('postgres');
const valkey = await startServer('valkey');
try {
  const queues = { PostgreSQL: '', Valkey: `redis://:${PASSWORD}@127.0.0.1:${valkey.settings.port}` };
  for (const [name, queue] of Object.entries(queues)) {
    const { settings, sql } = await postgres.database();
    const store = `postgres://tester:${PASSWORD}@127.0.0.1:${settings.port}/${settings.database}`;
    if (!(await measure(name, { INQUEST_STORE: store, INQUEST_QUEUE: queue }, sql))) process.exitCode = 1;
  }
  console.log(`load at the end ${load()}`);
} finally {
  for (const child of children) child.kill('SIGKILL');
  await Promise.all([postgres.remove(), valkey.remove()]);
  rmSync(scratch, { recursive: true });
}
