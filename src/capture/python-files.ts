import { dirname, join, resolve } from 'node:path';

const ENTRY = /\bfunction['"]?\s*:\s*['"`]?([^'"`\n]+\.py):\w+/g;
const FROM = /(?:^\uFEFF?|[;:])[ \t]*from[ \t]+(\.*)([\w.]*)[ \t]+import[ \t]*(\([^)]*\)|(?:\\\r?\n|[^\n#;])*)/gm;
const IMPORT = /(?:^\uFEFF?|[;:])[ \t]*import[ \t]+([\w., \t]+)/gm;
const PROMPT = /['"]([^'"\n]+\.(?:md|prompt|ya?ml|sql))['"]/g;

/** Where the files that a suite gives to `agents.python` may be. Their folders join `roots`, as they join `sys.path`. */
export function pythonEntries(text: string, folders: string[], roots: Set<string>): string[] {
  if (!text.includes('.py:')) return [];
  const files = [...text.matchAll(ENTRY)].flatMap(([, name = '']) => folders.map((folder) => resolve(folder, name)));
  for (const file of files) roots.add(dirname(file));
  return files;
}

/** Where the project's modules that a Python file imports, and the prompt files that it names, may be. */
export function importedByPython(file: string, text: string, roots: ReadonlySet<string>): string[] {
  const found: string[] = [];
  const add = (folders: Iterable<string>, module: string): void => {
    for (let path of folders) {
      for (const part of module.split('.').filter(Boolean)) {
        path = join(path, part);
        found.push(`${path}.py`, join(path, '__init__.py'));
      }
    }
  };
  for (const [, names = ''] of text.matchAll(IMPORT)) for (const name of namesIn(names)) add(roots, name);
  for (const [, dots = '', module = '', names = ''] of text.matchAll(FROM)) {
    const folders = dots ? [resolve(file, '../'.repeat(dots.length))] : roots;
    if (dots) add(folders, '__init__');
    // Any of the names may be a module itself.
    for (const name of ['', ...namesIn(names)]) add(folders, `${module}.${name}`);
  }
  for (const [, name = ''] of text.matchAll(PROMPT))
    found.push(...[dirname(file), ...roots].map((folder) => resolve(folder, name)));
  return found;
}

function namesIn(list: string): string[] {
  return list
    .replace(/#.*/g, '')
    .split(',')
    .flatMap((item) => /[\w.]+/.exec(item)?.[0] ?? []);
}
