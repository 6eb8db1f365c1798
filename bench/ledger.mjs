// Measures the bytes that a run takes in PostgreSQL, and the most runs a second that its ledger takes.
// Usage: node bench/ledger.mjs [seconds]. It starts a server of its own, with fsync on.
import { execFileSync, fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { createJiti } from 'jiti';

const jiti = createJiti(import.meta.url);
const { openStore } = await jiti.import('../src/store/store.ts');
const { storeLocation } = await jiti.import('../src/store/location.ts');
const { experimentPayload, runPayload, scoresPayload } = await jiti.import('../src/store/payloads.ts');

/** One writing process: `slots` trials at a time, each waiting for its run to be durable, as in a worker. */
async function write({ url, samples, slots, seconds, name }) {
  const store = await openStore(storeLocation(url), 'write');
  const shapes = samples.map(({ run, scores }) => [runPayload(run), scoresPayload(run.id, scores)]);
  process.send('ready');
  await once(process, 'message');
  const end = performance.now() + seconds * 1000;
  let count = 0;
  const slot = async () => {
    while (performance.now() < end) {
      const [run, scores] = shapes[count % shapes.length];
      const id = `${name}-${count++}`;
      const own = { id, parent: { kind: 'experiment', id: 'e' }, case: id, trial: 0 };
      await store.append({ ...run, ...own }, { ...scores, parent: { kind: 'run', id } });
    }
  };
  await Promise.all(Array.from({ length: slots }, slot));
  await store.close();
  process.send(count, () => process.exit(0));
}

async function samplesFrom(...command) {
  const folder = mkdtempSync(join(tmpdir(), 'inquest-bench-'));
  try {
    const env = { ...process.env, CASES: '100' };
    execFileSync(process.execPath, [join(import.meta.dirname, '../dist/cli.js'), ...command], { cwd: folder, env });
    const store = await openStore(join(folder, '.inquest'), 'read');
    const ids = [];
    for await (const { id } of store.runs()) ids.push(id);
    return await Promise.all(ids.map((id) => store.run(id))).finally(() => store.close());
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function measure(server, samples, writers, slots, seconds) {
  const { settings, sql } = await server.database();
  const url = `postgres://${settings.user}:${settings.password}@${settings.host}:${settings.port}/${settings.database}`;
  const store = await openStore(storeLocation(url), 'write');
  await store.append(experimentPayload({ id: 'e' }));
  await store.close();
  const children = Array.from({ length: writers }, () => fork(import.meta.filename, ['writer']));
  const ask = (message) =>
    Promise.all(
      children.map(async (child, name) => {
        child.send(message(name));
        return (await once(child, 'message'))[0];
      }),
    );
  await Promise.all(children.map((child) => once(child, 'message')));
  await ask((name) => ({ url, samples, slots, seconds, name }));
  const [{ lsn }] = await sql('SELECT pg_current_wal_lsn() AS lsn');
  const start = performance.now();
  const runs = (await ask(() => 'go')).reduce((sum, count) => sum + count);
  const rate = runs / ((performance.now() - start) / 1000);
  const [{ bytes, log }] = await sql(`
    SELECT sum(pg_total_relation_size(oid)) AS bytes, pg_current_wal_lsn() - '${lsn}' AS log
    FROM pg_class WHERE relkind = 'r' AND relnamespace = 'inquest'::regnamespace`);
  return `${Math.round(rate)} runs a second; a run takes ${Math.round(bytes / runs)} bytes, and ${Math.round(log / runs)} of log`;
}

if (process.argv[2] === 'writer') {
  process.send('loaded');
  await write((await once(process, 'message'))[0]);
} else {
  const { startServer } = await jiti.import('../test/support/databases.ts');
  const tau = join(
    process.env.INQUEST_REFERENCE_DATA ?? join(import.meta.dirname, '../../shared/data'),
    'agents/tau-airline/trials.json',
  );
  const kinds = {
    'one instant turn': ['run', join(import.meta.dirname, 'speed/work/instant.suite.mjs')],
    "the demo's conversations": ['demo'],
    ...(existsSync(tau) && { "tau-airline's conversations": ['import', tau] }),
  };
  const server = await startServer('postgres', { durable: true });
  try {
    const [{ fsync, version }] = await (await server.database()).sql(
      "SELECT current_setting('fsync') AS fsync, current_setting('server_version') AS version",
    );
    console.log(
      `PostgreSQL ${version}, fsync ${fsync}; Node ${process.version}, ${cpus().length} × ${cpus()[0].model}`,
    );
    for (const [kind, command] of Object.entries(kinds)) {
      const samples = await samplesFrom(...command);
      const length = samples.reduce(
        (sum, { run, scores }) => sum + runPayload(run).body.length + JSON.stringify(scores).length,
        0,
      );
      console.log(`${kind}, ${Math.round(length / samples.length)} characters of JSON`);
      for (const [writers, slots] of [
        [1, 1],
        [8, 1],
        [4, 32],
      ])
        console.log(
          `  ${writers} × ${slots} at a time: ${await measure(server, samples, writers, slots, Number(process.argv[2] ?? 10))}`,
        );
    }
  } finally {
    await server.remove();
  }
}
