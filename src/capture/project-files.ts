import { existsSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join, resolve } from 'node:path';
import { isObject } from '../core/json.ts';
import { encodingOf, MIB, readLimited } from '../core/limits.ts';
import { importedByPython, pythonEntries } from './python-files.ts';

const RELATIVE_IMPORT = /\b(?:from|import|require|new URL|readFile(?:Sync)?)\s*\(?\s*['"`]([^'"`\n]+)['"`]/g;
const SCRIPT = /\.[cm]?[jt]sx?$/;
const PROMPT = /\.(md|prompt|ya?ml|sql)$/;
export const YAML = /\.ya?ml$/i;
/** What a YAML suite can name: modules, cases, schemas and expected texts. */
const NAMED = /^(?:file:\/\/)?(.+\.(?:[cm]?[jt]s|ya?ml|json|md|txt))(?:[#:][\w$]+)?$/i;
/** Of a command's words only these count, as another file may be its output. */
const PROGRAM = /\.([cm]?[jt]sx?|py|rb|sh|php|go)$/;
/** The fields of a YAML suite that hold data. A saved login is no code either. */
const DATA_FIELDS = ['vars', 'setup', 'mocks', 'facts', 'input', 'body', 'env', 'storageState'];
const ENDINGS = ['', '.ts', '.tsx', '.mts', '.js', '.mjs', '.cjs', '.json', '/index.ts', '/index.js'];
const SOURCE_FILE = { bytes: 128 * MIB, remedy: 'Its text identifies the code. Read data at run time instead.' };
const LOCKFILES = ['package-lock.json', 'npm-shrinkwrap.json', 'pnpm-lock.yaml', 'yarn.lock', 'bun.lock', 'bun.lockb'];

/**
 * The text of `entry`, of what it imports by relative path, and of prompt files that those name, by absolute path.
 * A YAML suite imports its case files, and the modules and programs that it and they name.
 */
export function projectFiles(entry: string): Map<string, string> {
  const files = new Map<string, string>();
  const roots = new Set([dirname(entry)]);
  const pending = isFile(entry) ? [entry] : [];
  for (let file = pending.pop(); file; file = pending.pop()) {
    if (files.has(file)) continue;
    const bytes = readLimited(file, SOURCE_FILE);
    const text = new TextDecoder(encodingOf(bytes), { ignoreBOM: true }).decode(bytes);
    files.set(file, text);
    if (YAML.test(entry) && /\.(ya?ml|json)$/i.test(file)) pending.push(...namedIn(parseYaml(text), dirname(file)));
    if (file.endsWith('.py')) pending.push(...importedByPython(file, text, roots).filter(isFile));
    else pending.push(...pythonEntries(text, [dirname(entry), dirname(file)], roots).filter(isFile));
    if (!SCRIPT.test(file)) continue;
    for (const [statement, name = ''] of text.matchAll(RELATIVE_IMPORT)) {
      const imported = /^(from|import|require)/.test(statement);
      // Any other file that is merely read may be data or output, and those change without the code changing.
      if (imported ? !name.startsWith('.') : !PROMPT.test(name)) continue;
      pending.push(...locate(dirname(file), name));
    }
  }
  return files;
}

function locate(folder: string, name: string): string[] {
  const path = resolve(folder, name.replaceAll('\\', '/'));
  const found = [...ENDINGS.map((ending) => path + ending), path.replace(/js(x?)$/, 'ts$1')].find(isFile);
  return found ? [found] : [];
}

/** The parser is loaded only for a YAML suite. A file that it cannot read names nothing. */
function parseYaml(text: string): unknown {
  // Most files of cases name no file, and need no second parsing.
  if (!/\.([cm]?[jt]s|ya?ml|json|md|txt|py|rb|sh|php|go)/i.test(text)) return undefined;
  const yaml = createRequire(import.meta.url)('yaml') as typeof import('yaml');
  const options = { schema: 'failsafe', logLevel: 'silent', uniqueKeys: false } as const;
  const { contents, errors } = yaml.parseDocument(text.replace(/\r\n?/g, '\n'), options);
  // The parser's own conversion looks through all earlier aliases for each one.
  const anchors = new Map<string, unknown>();
  const plain = (node: unknown): unknown => {
    if (yaml.isAlias(node)) return anchors.get(node.source);
    if (!yaml.isScalar(node) && !yaml.isCollection(node)) return undefined;
    const value = yaml.isScalar(node)
      ? node.value
      : yaml.isMap(node)
        ? Object.fromEntries(node.items.map((pair) => [plain(pair.key), plain(pair.value)]))
        : node.items.map(plain);
    if (node.anchor) anchors.set(node.anchor, value);
    return value;
  };
  try {
    return errors.length > 0 ? undefined : plain(contents);
  } catch {
    return undefined;
  }
}

function namedIn(value: unknown, folder: string, seen = new Set<unknown>()): string[] {
  if (seen.has(value)) return [];
  seen.add(value);
  if (typeof value === 'string') {
    const name = NAMED.exec(value)?.[1];
    return name ? locate(folder, name) : [];
  }
  if (Array.isArray(value)) return value.flatMap((item) => namedIn(item, folder, seen));
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([key, field]) => {
    if (key !== 'run') return DATA_FIELDS.includes(key) ? [] : namedIn(field, folder, seen);
    const words = Array.isArray(field) ? field.map(String) : String(field).split(/[\s'"]+/);
    const cwd = resolve(folder, String(value.cwd ?? ''));
    return words.filter((word) => PROGRAM.test(word)).flatMap((word) => locate(cwd, word));
  });
}

/** The nearest one, from `folder` upwards. */
export function findLockfile(folder: string): string | undefined {
  const found = LOCKFILES.map((name) => join(folder, name)).find(existsSync);
  return found ?? (dirname(folder) === folder ? undefined : findLockfile(dirname(folder)));
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
