import { existsSync, realpathSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { agentsStarted, ambient } from '../capture/context.ts';
import { captureFetch } from '../capture/http/fetch.ts';
import { YAML } from '../capture/project-files.ts';
import { watchDatabases } from '../capture/scratch.ts';
import { asTopLevel } from '../capture/scratch-files.ts';
import { deferMysqlConnections } from '../capture/sources/mysql-offline.ts';
import { badInput, codeOf, messageOf } from '../core/errors.ts';
import { readLimitedText, YAML_FILE } from '../core/limits.ts';
import { Secrets } from '../core/secrets.ts';
import { hasCaseFiles, withCaseFiles } from './case-files.ts';
import type { ResolvedSuite } from './cases.ts';
import { validateSuite } from './validate.ts';
import type { YamlReader } from './yaml/reader.ts';

export interface LoadedSuite {
  suite: ResolvedSuite;
  /** Absolute. */
  file: string;
  /** Its top-level code read a source, and no run holds those rows. */
  readWhileLoading: boolean;
}

// Errors of linking, which come before any of the file's code has run.
const NEEDS_LOADER = ['ERR_MODULE_NOT_FOUND', 'ERR_UNKNOWN_FILE_EXTENSION', 'ERR_UNSUPPORTED_DIR_IMPORT'];
/** A suite outside any project, such as the one `inquest init` writes in an empty folder, borrows these from us. */
const LENT_PACKAGES = ['agent-inquest', 'better-sqlite3'];

/** `caseFiles` are absolute, and add to the suite's own cases. */
export async function loadSuite(path: string, caseFiles: string[] = []): Promise<LoadedSuite> {
  const isPins =
    YAML.test(path) &&
    statSync(path, { throwIfNoEntry: false })?.isFile() &&
    /^pins\s*:/m.test(readLimitedText(path, YAML_FILE));
  if (!isPins) return loadOwnSuite(path, caseFiles);
  if (caseFiles.length > 0)
    throw badInput(`${path} holds pins, which run with no database. Give --cases to its suite instead.`);
  return (await import('./pins/load-pins.ts')).loadPins(path, (suite) => loadOwnSuite(suite, []));
}

function loadOwnSuite(path: string, caseFiles: string[]): Promise<LoadedSuite> {
  return whileLoading(path, async (file) => {
    if (YAML.test(path)) {
      const reader = await yamlReader();
      return { suite: reader.validate(await withCaseFiles(await reader.suite(file, path), caseFiles, reader)) };
    }
    const { default: exported } = await runModule(file, path);
    if (exported === undefined)
      throw badInput(`${path} has no default export. End it with: export default defineSuite({ … })`);
    try {
      if (!hasCaseFiles(exported, caseFiles)) return { suite: validateSuite(exported) };
      const reader = await yamlReader();
      return { suite: reader.validate(await withCaseFiles(exported, caseFiles, reader)) };
    } catch (error) {
      throw badInput(`${path}: ${messageOf(error)}`);
    }
  });
}

/** Runs a user's file, or the modules that a YAML suite names, for the sources that they open. */
export async function loadModule(path: string): Promise<void> {
  await (YAML.test(path) ? loadSuite(path) : whileLoading(path, (file) => runModule(file, path)));
}

async function yamlReader(): Promise<YamlReader> {
  return new (await import('./yaml/reader.ts')).YamlReader(runModule);
}

/** The file's folder becomes the working directory, so its paths hold. */
async function whileLoading<T>(
  path: string,
  load: (file: string) => Promise<T>,
): Promise<T & Omit<LoadedSuite, 'suite'>> {
  if (!existsSync(path))
    throw badInput(`There is no suite at ${path}. Check the path, or write one with "inquest init".`);
  if (!statSync(path).isFile() || !(/\.[cm]?[jt]s$/.test(path) || YAML.test(path)))
    throw badInput(`${path} is not a suite. Name a .ts, .mts, .js, .mjs or .yaml file.`);
  const file = realpathSync(resolve(path));
  process.chdir(dirname(file));
  captureFetch();
  if (ambient.purpose !== 'run') deferMysqlConnections(file);
  const changedDatabases = watchDatabases();
  let readWhileLoading = false;
  ambient.loading = true;
  ambient.onStray = ({ source, writes }) => {
    readWhileLoading ||= source !== undefined && !writes;
  };
  try {
    const loaded = await asTopLevel(() => load(file));
    await agentsStarted();
    ambient.changedWhileLoading = changedDatabases();
    return { ...loaded, file, readWhileLoading };
  } finally {
    ambient.loading = false;
    ambient.onStray = undefined;
  }
}

/** Gives its exports. A default export that is a promise is waited for. */
async function runModule(file: string, shown: string): Promise<Record<string, unknown>> {
  try {
    const loaded = (await importFile(file)) as Record<string, unknown>;
    // The loader offers a module without a default export as its own default.
    return Object.hasOwn(loaded, 'default') ? { ...loaded, default: await loaded.default } : { ...loaded };
  } catch (error) {
    const message = Secrets.fromEnvironment().redactText(
      messageOf(error)
        .replace(/\nRequire stack:.*/s, '')
        .replace(/\s+/g, ' ')
        .trim(),
    );
    const remedy = /MODULE_NOT_FOUND/.test(codeOf(error))
      ? 'Install the package or correct the path.'
      : codeOf(error) === 'ENOSPC'
        ? 'Free some disk space.'
        : 'Fix it and run again.';
    throw badInput(`${shown}${lineIn(file, error)} failed to load: ${message.replace(/\.$/, '')}. ${remedy}`);
  }
}

async function importFile(file: string): Promise<unknown> {
  if (/js$/.test(file)) {
    try {
      return await import(pathToFileURL(file).href);
    } catch (error) {
      // Node does not say where a syntax error is, and may have taken an ES module for CommonJS. The loader knows both.
      const unparsed =
        error instanceof SyntaxError && (!lineIn(file, error) || /outside a module|'export'/.test(error.message));
      if (!unparsed && !NEEDS_LOADER.includes(codeOf(error))) throw error;
    }
  }
  const { createJiti } = await import('jiti');
  const missing = LENT_PACKAGES.filter((name) => !locate(name, file));
  const alias = Object.fromEntries(missing.map((name) => [name, locate(name, import.meta.url) ?? name]));
  return createJiti(file, { alias, interopDefault: true, nativeModules: LENT_PACKAGES, tsconfigPaths: true }).import(
    file,
  );
}

function locate(name: string, from: string): string | undefined {
  try {
    return createRequire(from).resolve(name);
  } catch {
    return undefined;
  }
}

function lineIn(file: string, error: unknown): string {
  const stack = String((Object(error) as { stack?: unknown }).stack);
  const [, after = ''] = stack.split(`${basename(file)}:`);
  const line = /^\d+/.exec(after)?.[0];
  return line ? `, line ${line},` : '';
}
