import type { Command, CommanderError } from 'commander';
import { badInput } from '../core/errors.ts';
import { suggestion } from '../core/text.ts';

/** As in `check <experiment> <suite>`. */
export function usageOf(command: Command): string {
  const words = command.registeredArguments.map((argument) => {
    const name = argument.name() + (argument.variadic ? '...' : '');
    return argument.required ? `<${name}>` : `[${name}]`;
  });
  return [command.name(), ...words].join(' ');
}

/** Makes the parser's complaints read like every other error: one line, with the place and the remedy. */
export function explainUsageErrors(command: Command): void {
  command.exitOverride((error) => {
    const message = sentenceFor(error, command);
    throw message === undefined ? error : badInput(message);
  });
}

/** Undefined where help or the version was printed. */
function sentenceFor({ code, message, exitCode }: CommanderError, command: Command): string | undefined {
  const name = command.parent ? `inquest ${command.name()}` : 'inquest';
  const [, named = ''] = /'(.*?)'/s.exec(message) ?? [];
  const [flag = ''] = named.split(/[ =]/);
  const [, guess] = /\(Did you mean (.*)\?\)$/.exec(message) ?? [];
  const hint = guess ? `Did you mean ${guess}?` : `See "${name} --help".`;
  const description = command.options.find(({ long }) => long === flag)?.description;
  const about = description ? `: ${description}` : '';
  switch (code) {
    case 'commander.unknownCommand':
      return `There is no command "${named}". ${named === 'version' ? 'Did you mean --version?' : hint}`;
    case 'commander.help': {
      const [, asked] = command.args;
      const names = command.commands.map((each) => each.name());
      return exitCode !== 0 && asked ? `There is no command "${asked}".${suggestion(asked, names)}` : undefined;
    }
    case 'commander.unknownOption':
      return `"${name}" has no flag ${flag}. ${hint}`;
    case 'commander.missingArgument':
      return `<${named}> is missing. Write it as: inquest ${usageOf(command)}${listAdvice(command)}`;
    case 'commander.excessArguments':
      if (command.registeredArguments.length === 0) return `"${name}" takes only flags. ${hint}`;
      return `There are too many arguments. Write it as: inquest ${usageOf(command)}`;
    case 'commander.missingMandatoryOptionValue':
      return `"${name}" needs ${named}${about}.`;
    case 'commander.optionMissingArgument':
      return `${flag} needs a value${about}.`;
    case 'commander.invalidArgument': {
      const [, value, expected] = /argument '(.*)' is invalid\. (.*)$/s.exec(message) ?? [];
      return `${flag} must be ${expected}, but is ${JSON.stringify(value)}.`;
    }
    default:
      return undefined;
  }
}

/** A flag that takes a list also takes an argument that comes after it. */
function listAdvice(command: Command): string {
  const list = command.options.find((option) => option.variadic && command.getOptionValue(option.attributeName()));
  return list ? `, before ${list.long}` : '';
}
