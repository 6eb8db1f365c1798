import { type Command, InvalidArgumentError } from 'commander';
import type { Output } from '../output.ts';

/** Gets its arguments, then its options, and gives the exit code. */
export type Action = (output: Output, ...args: never[]) => Promise<number>;

/** Adds a command. Its code is loaded only when it runs, which keeps the others quick. */
export type Declare = (usage: string, description: string, load: () => Promise<{ default: Action }>) => Command;

// A parser's message says what was expected. usage-errors.ts makes a sentence of it.
export function number(text: string): number {
  if (!/^\d*\.?\d+$/.test(text)) throw new InvalidArgumentError('a number that is not negative');
  return Number(text);
}

export function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('a port from 0 to 65535');
  return Number(text);
}

export const repeated = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const REPORT = [
  '--report <format[=file]>',
  'write html, junit, markdown or json; repeatable',
  repeated,
] as const;
