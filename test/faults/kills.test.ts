import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { quickRandom } from '../../src/stats/sampling.ts';
import { storeLocation } from '../../src/store/location.ts';
import { connect } from '../../src/store/postgres/backend.ts';
import { copyStore } from '../../src/store/postgres/copy.ts';
import { openStore } from '../../src/store/store.ts';
import { hasPostgres, postgres } from '../team/support.ts';
import { canInterpose, interposer, unsynced } from './interpose.ts';
import { isDraft, isScratch, LONG_RUN, sharedShop, Trial } from './trial.ts';
import { WRITERS } from './writers.ts';

const SEED = process.env.INQUEST_FAULT_SEED ?? '1';
const QUICK_ON_SERVER = ['run', 'copy'];

const writers = Object.entries(WRITERS).filter(([, { slow }]) => LONG_RUN || !slow);
const inFolder = writers.filter(([, { on }]) => on !== 'server');
const onServer = writers.filter(([name, { on }]) => hasPostgres && on && (LONG_RUN || QUICK_ON_SERVER.includes(name)));
const shareOf = ({ slow }) => (slow ? 0.25 : 1);
const shares = [...inFolder, ...onServer].reduce((sum, [, writer]) => sum + shareOf(writer), 0);
const killsEach = Math.ceil((LONG_RUN || 1) / shares);

describe.runIf(canInterpose)(
  'killed while writing, nothing that was reported is lost',
  { timeout: 120_000 * (killsEach + 1) },
  () => {
    const shop = sharedShop();
    const landed = {};
    let tools;
    beforeAll(() => {
      tools = interposer(shop.aside);
    });
    afterAll(() => LONG_RUN && console.table(landed));

    async function killRepeatedly(name, writer, database) {
      const { dir } = shop.work;
      const trial = new Trial(shop, writer, database);
      await trial.rehearse({ env: tools.logging(dir) });
      const calls = tools.calls(dir);
      expect(unsynced(calls, (path) => !isScratch(path) && !isDraft(path))).toEqual([]);
      const writes = calls.flatMap(({ target }, at) =>
        target === 'output' || (target === 'network' && !database) ? [] : at + 1,
      );
      expect(writes.length).toBeGreaterThan(0);

      const place = database ? 'PostgreSQL' : 'folder';
      const random = quickRandom('kills', SEED, name, place);
      for (let kills = 0, tries = 0; kills < killsEach * shareOf(writer); tries++) {
        // Batches form by timing, so a process may end before the chosen call. The first always comes.
        const [at, how] = tries < 3 * killsEach ? chooseMoment(calls, writer, random) : [1, 'after'];
        await trial.restore();
        const played = await trial.play({ env: { ...tools.logging(dir), FAULT_KILL: `${at} ${how}` } });
        const struck = tools.calls(dir)[at - 1];
        expect(played.signal, played.stderr).toBe(struck ? 'SIGKILL' : null);
        if (!struck) continue;
        kills++;
        await trial.expectSound(played).catch((error) => {
          error.message = `Seed ${SEED}, killed ${how} call ${at} (${struck.call} ${struck.target}): ${error.message}`;
          throw error;
        });
        const moment = at + { before: -0.5, torn: 0, after: 0.5 }[how];
        landed[place] ??= { before: 0, during: 0, after: 0 };
        landed[place][moment < writes[0] ? 'before' : moment > writes.at(-1) ? 'after' : 'during']++;
      }
    }

    test.for(inFolder)('%s', ([name, writer]) => killRepeatedly(name, writer));

    describe.runIf(hasPostgres)('on PostgreSQL', () => {
      const server = postgres();
      async function database(folder) {
        const { url } = await server.database();
        if (!folder) return url;
        const [source, target] = [await openStore(folder, 'read'), await connect(storeLocation(url), 'write', 60_000)];
        await copyStore(source, target).finally(() => Promise.all([source.close(), target.close()]));
        return url;
      }
      test.for(onServer)('%s', ([name, writer]) => killRepeatedly(name, writer, database));
    });
  },
);

/** Half of the kills draw a kind of call first, or the one rename would be lost among a thousand pages. */
function chooseMoment(calls, { neverTorn }, random) {
  const pick = (list) => list[Math.floor(random() * list.length)];
  const kindOf = ({ call, target }) => `${call} ${target}`;
  const kind = random() < 0.5 ? pick([...new Set(calls.map(kindOf))]) : undefined;
  const at = pick(calls.flatMap((call, index) => (kind === undefined || kindOf(call) === kind ? index + 1 : [])));
  const { call, target } = calls[at - 1];
  const mayTear = call === 'write' && (!neverTorn || isDraft(target));
  return [at, pick(['before', 'after', ...(mayTear ? ['torn'] : [])])];
}
