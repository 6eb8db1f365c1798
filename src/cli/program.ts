import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { declareAudits } from './groups/audits.ts';
import type { Action, Declare } from './groups/declare.ts';
import { declareEvidence } from './groups/evidence.ts';
import { declareExchange } from './groups/exchange.ts';
import { declareProduction } from './groups/production.ts';
import { declareReproducing } from './groups/reproducing.ts';
import { declareTeam } from './groups/team.ts';
import { declareTesting } from './groups/testing.ts';
import type { CommonOptions } from './output.ts';
import { explainUsageErrors, usageOf } from './usage-errors.ts';

const GROUPS = {
  'Test an agent:': declareTesting,
  'Look into a run:': declareReproducing,
  'Watch production:': declareProduction,
  'Audit decisions and data:': declareAudits,
  'Keep the evidence:': declareEvidence,
  'Move runs in and out:': declareExchange,
  'Share a store:': declareTeam,
};

const FOOTER = `
Start with "inquest demo" or "inquest init". Each command has its own --help.
An id may be cut to a unique prefix; "latest" names the newest.
Exit codes: 0 fine, 1 a finding, 2 could not run, 3 inconclusive.`;

/** Runs the command that was chosen, which gets `args` and then `options`. */
export type Start = (
  load: () => Promise<{ default: Action }>,
  args: unknown[],
  options: CommonOptions,
) => Promise<void>;

/** Every command and flag. It never exits: a mistake is thrown as bad input, and help as a `CommanderError`. */
export function buildProgram(start: Start): Command {
  const program = new Command('inquest')
    .description('Test AI agents, seal the evidence, and reproduce failures after the data has changed.')
    .usage('<command> [options]')
    .option('--store <folder|url>', 'the store (default: $INQUEST_STORE, else .inquest)')
    .option('--json', 'print one JSON document, and all else to stderr')
    .version(manifest.version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand(false)
    .configureHelp({ showGlobalOptions: true, subcommandTerm: usageOf })
    .configureOutput({ outputError: () => undefined })
    .addHelpText('after', FOOTER);
  explainUsageErrors(program);

  const declare: Declare = (usage, description, load) => {
    const added = program.command(usage).description(description);
    explainUsageErrors(added);
    return added.action(() => start(load, added.processedArgs, added.optsWithGlobals<CommonOptions>()));
  };
  for (const [heading, declareGroup] of Object.entries(GROUPS)) {
    program.commandsGroup(heading);
    declareGroup(declare);
  }
  return program.commandsGroup('Help:').helpCommand('help [command]', "print a command's help");
}
