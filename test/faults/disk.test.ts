import { chmodSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { post, span, traceId } from '../server/support.ts';
import { CLI } from '../support/project.ts';
import { eventually } from '../support/serving.ts';
import { canMount, smallDisk } from './disk.ts';
import { addressOf } from './drivers.ts';
import { isDraft, LONG_RUN, sharedShop, Trial } from './trial.ts';
import { WRITERS } from './writers.ts';

const KIB = 1024;
const READ_ONLY = 'read-only';
/** A number is the bytes left free. SQLite's index takes 32 KiB, so with 36 a store opens and then cannot commit. */
const QUICK = {
  run: [200 * KIB],
  erase: [36 * KIB, READ_ONLY],
  'synth, to a file': [4 * KIB],
  token: [0],
  'logInteraction()': [0, READ_ONLY],
};
const faults = LONG_RUN
  ? Object.entries(WRITERS).flatMap(([name, { on }]) => (on === 'server' ? [] : [[name, [0, 36 * KIB, READ_ONLY]]]))
  : Object.entries(QUICK);

function expectOneMessage({ code, stderr }, remedy) {
  expect(code, stderr).toBe(2);
  expect(stderr.match(/^error: .*/gm), stderr).toEqual([expect.stringMatching(remedy)]);
  expect(stderr).not.toMatch(/^\s+at |fault in Inquest/m);
}

describe.runIf(canMount)('on a disk', { timeout: LONG_RUN ? 900_000 : 120_000 }, () => {
  const shop = sharedShop();

  /** Gives how the writer ended, once all that it left has been checked and it has been repeated on a sound disk. */
  async function suffer(trial, spoil) {
    await trial.restore();
    const disk = await smallDisk(shop.work.dir);
    spoil(disk);
    const played = await trial.play({ enter: disk.enter });
    disk.unmount();
    expect(Object.keys((await trial.look()).files).filter(isDraft)).toEqual([]);
    await trial.expectSound(played);
    return played;
  }

  async function mounted(prepare = undefined) {
    const trial = new Trial(shop, { prepare });
    await trial.prepare();
    const disk = await smallDisk(shop.work.dir);
    const start = (command, enter = []) => trial.start(command, { enter: [...disk.enter, ...enter] });
    return { disk, start, inquest: (command, enter) => start(command, enter).done };
  }

  test.for(faults)('that is full or read-only, %s says so and loses nothing', async ([name, rooms]) => {
    const trial = new Trial(shop, WRITERS[name]);
    await trial.rehearse();
    for (const room of rooms) {
      const isFull = room !== READ_ONLY;
      const played = await suffer(trial, (disk) => (isFull ? disk.fill(room) : disk.makeReadOnly()));
      // What a writer has to write may fit, and `serve` goes on without writing. Both were held to what they reported.
      if (LONG_RUN && played.code === trial.clean.code && (isFull || name === 'serve')) continue;
      expectOneMessage(played, isFull ? /free some|disk is full/i : /read-only|Cannot (write|make)/);
    }
  });

  describe('that is full', () => {
    test('serve answers 503 though its log is there too, and goes on once there is room', async () => {
      const { disk, start } = await mounted();
      const started = start('serve --port 0 --quiet-seconds 0.02', ['sh', '-c', 'exec "$@" 2>log', 'sh']);
      const url = await addressOf(started);
      disk.fill();
      const refused = await post(url, [span(1, 1)]);
      expect([refused.status, refused.headers.has('retry-after')]).toEqual([503, true]);
      expect((await post(url, [span(1, 1)])).status).toBe(503);
      disk.free();
      expect((await post(url, [span(1, 1)])).status).toBe(200);
      await eventually(async () => (await fetch(`${url}/v1/runs/${traceId(1)}`)).ok);
      started.child.kill('SIGTERM');
      expect((await started.done).code).toBe(0);
      expect(readFileSync(join(disk.view, 'log'), 'utf8')).toContain('Shutting down');
    });

    test('the store can be read, and output that does not fit is an error', async () => {
      const { disk, inquest } = await mounted();
      disk.fill(4 * KIB);
      expect((await inquest('verify')).json).toMatchObject({ ok: true });
      disk.fill();
      expectOneMessage(await inquest('list', ['sh', '-c', 'exec "$@" >list.json', 'sh']), /Cannot write the output/);
    });
  });

  describe('that is read-only', () => {
    test('an auditor can list, show, verify, export, replay and view, and no copy stays behind', async () => {
      const { disk, start, inquest } = await mounted();
      disk.makeReadOnly();
      const out = join(shop.aside, 'audit.bundle');
      for (const command of ['list', 'show latest', 'verify', `export latest --out ${out}`, 'replay latest'])
        expect(await inquest(command), command).toMatchObject({ code: 0 });

      const started = start('serve --port 0');
      const url = await addressOf(started);
      expect((await fetch(`${url}/v1/runs/latest`)).status).toBe(200);
      expect((await post(url, [span(1, 1)])).status).toBe(503);
      started.child.kill('SIGKILL');
      expect((await started.done).stderr).toContain('read-only');
      expect(readdirSync(shop.env.TMPDIR).filter((name) => name.startsWith('inquest-'))).toEqual([]);
    });

    test.for(['with', 'without'])('what a kill left in the log is read, %s its index', async (index) => {
      shop.reset();
      await shop.work.inquest('run load.mjs --concurrency 1', { ...shop.env, KILL_AT: 'case 4' });
      if (index === 'without') rmSync(shop.work.path('.inquest/inquest.db-shm'));
      const disk = await smallDisk(shop.work.dir);
      disk.makeReadOnly();
      const { json } = await shop.work.start([CLI, 'list', '--experiment', 'latest', '--json'], shop.env, disk.enter)
        .done;
      expect(json.map((run) => run.case)).toEqual(['n0', 'n0', 'n1', 'n1', 'n2', 'n2', 'n3', 'n3']);
    });

    test("a reader who may not write the file leaves nothing that would lock out the store's owner", async () => {
      const { disk, inquest } = await mounted();
      chmodSync(join(disk.view, '.inquest/inquest.db'), 0o444);
      const powerless = ['setpriv', '--bounding-set=-all', '--inh-caps=-all'];
      expect((await inquest('verify', powerless)).json).toMatchObject({ ok: true });
      expectOneMessage(await inquest('approve latest --actor bo', powerless), /read-only/);
      expect(readdirSync(join(disk.view, '.inquest')).sort()).toEqual(['.gitignore', 'inquest.db']);
    });
  });
});
