#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { codeOf, isInquestError } from '../core/errors.ts';
import { declareApproval } from './groups/approval.ts';
import type { Action } from './groups/declare.ts';
import { declareErasure } from './groups/erasure.ts';
import { declareEvidence } from './groups/evidence.ts';
import { declareFairness } from './groups/fairness.ts';
import { declareFidelity } from './groups/fidelity.ts';
import { declareLangfuse } from './groups/langfuse.ts';
import { declareProxy } from './groups/proxy.ts';
import { declareReproducing } from './groups/reproducing.ts';
import { declareRollout } from './groups/rollout.ts';
import { declareServing } from './groups/serving.ts';
import { declareTeam } from './groups/team.ts';
import { declareTesting } from './groups/testing.ts';
import { type CommonOptions, EXIT, Output } from './output.ts';

let output: Output | undefined;
let exitCode: number = EXIT.fine;

const program = new Command('inquest')
  .description('Test AI agents, seal the evidence, and reproduce failures after the data has changed.')
  .version(manifest.version)
  .option('--store <location>', 'a folder or a postgres:// URL (default: $INQUEST_STORE, else .inquest)')
  .option('--json', 'print one JSON document; everything else goes to standard error')
  .configureHelp({ showGlobalOptions: true })
  .addHelpText('after', '\nAn id may be cut to a unique prefix; "latest" names the newest.')
  .addHelpText('after', 'Exit codes: 0 fine, 1 a finding, 2 could not run, 3 inconclusive.')
  .exitOverride();

function command(usage: string, description: string, load: () => Promise<{ default: Action }>): Command {
  const added = program.command(usage).description(description);
  return added.action(async () => {
    const options = added.optsWithGlobals<CommonOptions>();
    output = new Output(options);
    exitCode = await (await load()).default(output, ...([...added.processedArgs, options] as never[]));
  });
}

declareTesting(command);
declareReproducing(command);
declareServing(command);
declareProxy(command);
declareRollout(command);
declareLangfuse(command);
declareEvidence(command);
declareErasure(command);
declareTeam(command);
declareApproval(command);
declareFidelity(command);
declareFairness(command);

// A reader such as `head` may leave early. That is no failure, and no reason to drop a run that is under way.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});
// Code under test can call process.exit(0), or wait on nothing until Node gives up. Neither may look like a pass.
process.on('exit', () => {
  if (output?.finished !== false) return;
  process.stderr.write(
    'error: The process ended before the command had finished. Remove process.exit() and any wait that never ends from the suite.\n',
  );
  process.exitCode = EXIT.couldNotRun;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.couldNotRun;
  else if (codeOf(error) !== 'EPIPE') exitCode = explain(error);
}
await (output ?? new Output({})).finish();
// A suite may leave pools and servers open.
process.exit(exitCode);

function explain(error: unknown): number {
  const isExpected = isInquestError(error) || (error instanceof Error && 'syscall' in error);
  const text = isExpected
    ? (error as Error).message
    : `This is a fault in Inquest; please report it.\n${Object(error).stack ?? error}`;
  process.stderr.write(`error: ${text}\n`);
  return codeOf(error) === 'tampered' ? EXIT.finding : EXIT.couldNotRun;
}
