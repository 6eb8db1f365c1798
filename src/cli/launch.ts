#!/usr/bin/env node
// Loading the parser and Node's streams takes longer than printing the help, so this file imports nothing.

/** What `--help` and `--version` print. The build asks the parser, and puts its answers here. */
declare const ANSWERS: [flag: string, text: string][];

function answered([flag, ...more]: string[]): boolean {
  const text = new Map(ANSWERS).get(flag ?? '');
  if (text === undefined || more.length > 0) return false;
  try {
    process.getBuiltinModule('node:fs').writeFileSync(1, text);
    return true;
  } catch {
    // The command itself knows what to make of a full disk or a closed pipe.
    return false;
  }
}

if (!answered(process.argv.slice(2))) await import('./main.ts');
