import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { badInput } from '../core/errors.ts';
import { firstBytes } from '../core/limits.ts';

const DEFAULT_FILES = {
  json: 'inquest-report.json',
  junit: 'inquest-report.xml',
  markdown: 'inquest-report.md',
  html: 'inquest-report.html',
};

export type ReportFormat = keyof typeof DEFAULT_FILES;

/** How our own reports begin. */
const MARKS: Record<ReportFormat, RegExp> = {
  json: /^{\s*"(experiment|audit)":/,
  junit: /^<\?xml.*\s*<testsuites /,
  markdown: /^## (✅|❌|⚠️) /,
  html: /<title>Inquest</,
};

/** The files that `--report format[=file]` asks for. Call it first: a mistake in a path then costs nothing. */
export function reportFiles(flags: string[] = []): { format: ReportFormat; path: string }[] {
  return flags.map((given) => {
    const [format, ...file] = given.split('=') as [ReportFormat, ...string[]];
    if (!Object.hasOwn(DEFAULT_FILES, format))
      throw badInput(
        `--report ${given} names no format. Give ${Object.keys(DEFAULT_FILES).join(', ')}, as in --report junit=results.xml.`,
      );
    const name = file.join('=') || DEFAULT_FILES[format];
    const path = writablePath(name);
    if (name !== DEFAULT_FILES[format]) requireReplaceable(name, MARKS[format], `a report in ${format}`);
    return { format, path };
  });
}

export function baselinePath(given: string): string {
  const path = writablePath(given);
  requireReplaceable(given, /"inquestBaseline"/, 'a baseline');
  return path;
}

/** A slip of the shell's completion must not cost a database or a source file. */
function requireReplaceable(given: string, mark: RegExp, kind: string): void {
  const stats = existsSync(given) ? statSync(given) : undefined;
  if (!stats?.isFile() || stats.size === 0 || /^\/(dev|proc)\//.test(resolve(given))) return;
  if (!mark.test(firstBytes(given, 4096).toString()))
    throw badInput(`${given} exists and is not ${kind}. Name another file, or remove it first.`);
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
