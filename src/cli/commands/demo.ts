import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join, relative } from 'node:path';
import { text } from 'node:stream/consumers';
import Sqlite from 'better-sqlite3';
import { colour } from '../../report/style.ts';
import { folderOf, storeLocation, withPassword } from '../../store/location.ts';
import type { Store } from '../../store/store.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { packageFile } from '../package-files.ts';
import { withStore } from '../with-store.ts';

const DELETION = "DELETE FROM customers WHERE user_id = '8821'";

export default async function demo(output: Output, options: CommonOptions): Promise<number> {
  const location = storeLocation(options.store);
  await withStore(location, 'write', async () => undefined);
  const folder = join(folderOf(location), 'demo');
  const suite = relative('.', join(folder, 'suite.ts'));
  const inShop = (sql: string): void => void new Sqlite(join(folder, 'shop.db')).exec(sql).close();
  cpSync(packageFile('examples', 'support'), folder, { recursive: true });
  for (const leftover of ['shop.db', 'suite.pins.yaml']) rmSync(join(folder, leftover), { force: true });
  inShop(readFileSync(join(folder, 'shop.sql'), 'utf8'));

  const env = {
    ...process.env,
    INQUEST_STORE: withPassword(location),
    FORCE_COLOR: colour.isColorSupported ? '1' : '0',
  };
  const commands: { command: string; exitCode: number }[] = [];
  const scene = async (story: string, ...words: string[]): Promise<number> => {
    const child = spawn(process.execPath, [packageFile('dist', 'cli.js'), ...words], {
      env,
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const [printed, [exitCode]] = await Promise.all([text(child.stdout), once(child, 'exit')]);
    const command = `inquest ${words.join(' ')}`;
    output.say('', colour.bold(story), colour.cyan(`$ ${command}`), printed.trimEnd());
    commands.push({ command, exitCode });
    return exitCode;
  };

  output.say(
    'A support agent over a SQLite shop. ' +
      (process.env.INQUEST_DEMO_URL
        ? 'Its model is the one at INQUEST_DEMO_URL.'
        : 'Its model is a rule-based stand-in; set INQUEST_DEMO_URL for a real one.'),
  );
  await scene('Tuesday: a polite script passes, but a simulated angry customer makes the agent rude.', 'run', suite);
  const run = await withStore(location, 'read', latestFailure);
  if (run) {
    inShop(DELETION);
    await scene(`Wednesday: the customer leaves (${DELETION}), and the test is run again.`, 'run', suite);
    await scene('Drift names the row that changed.', 'drift', run);
    await scene("Replay brings Tuesday's failure back, with no model and no database.", 'replay', run);
    await scene('The ledger shows that the evidence is untouched.', 'verify');
    await scene('Explain swaps one thing at a time, and names the cause.', 'explain', run);
    await scene('Pin keeps the failure as a test that needs no database.', 'pin', run);
    output.say('', `Explore the store: ${output.command('show', run)}`);
  } else output.say('', 'No check failed with this model, so there is no failure to reproduce.');
  output.say(`See it in a browser: ${output.command('serve', '--suite', suite)}`);

  if (output.json) output.result({ store: location, run: run ?? null, commands }, () => []);
  if (commands.some(({ exitCode }) => exitCode === EXIT.couldNotRun)) return EXIT.couldNotRun;
  // The replay and the ledger are the two that must hold, whatever the model.
  return run && commands.slice(3, 5).every(({ exitCode }) => exitCode === EXIT.fine) ? EXIT.fine : EXIT.inconclusive;
}

async function latestFailure(store: Store): Promise<string | undefined> {
  for await (const run of store.runs((await store.findExperiment('latest')).id))
    if (run.outcome === 'fail') return run.id;
  return undefined;
}
