import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { badInput } from '../core/errors.ts';

const DEFAULT_FILES = {
  json: 'inquest-report.json',
  junit: 'inquest-report.xml',
  markdown: 'inquest-report.md',
  html: 'inquest-report.html',
};

export type ReportFormat = keyof typeof DEFAULT_FILES;

/** The files that `--report format[=file]` asks for. Call it first: a mistake in a path then costs nothing. */
export function reportFiles(flags: string[] = []): { format: ReportFormat; path: string }[] {
  return flags.map((given) => {
    const [format, ...file] = given.split('=') as [ReportFormat, ...string[]];
    if (!Object.hasOwn(DEFAULT_FILES, format))
      throw badInput(
        `--report ${given} names no format. Give ${Object.keys(DEFAULT_FILES).join(', ')}, as in --report junit=results.xml.`,
      );
    return { format, path: writablePath(file.join('=') || DEFAULT_FILES[format]) };
  });
}

export function writablePath(given: string): string {
  const path = resolve(given);
  let nearest = path;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  try {
    accessSync(nearest, constants.W_OK);
    if (statSync(nearest).isDirectory() !== (nearest === path)) return path;
  } catch {
    // Reported below.
  }
  throw badInput(`Cannot write a file at ${given}. Name a file in a folder that you may write to.`);
}
