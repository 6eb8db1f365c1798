import { existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, extname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { YAML } from '../../capture/project-files.ts';
import { badInput } from '../../core/errors.ts';
import { appendWhole, writeWhole } from '../../core/files.ts';
import { folderOf, storeLocation } from '../../store/location.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { packageFile } from '../package-files.ts';

const SCHEMA = 'suite.schema.json';

export default async function init(output: Output, given: string | undefined, options: CommonOptions): Promise<number> {
  const file = given ?? 'inquest.suite.ts';
  if (!/\.(m?ts|m?js)$/.test(file) && !YAML.test(file))
    throw badInput(`${file} is not a suite's name. End it in .ts, .mts, .js, .mjs or .yaml.`);
  const files = YAML.test(file) ? yamlStarter(file) : { [file]: example('starter', 'suite.ts') };
  const isOurs = (path: string): boolean => statSync(path).isFile() && readFileSync(path, 'utf8') === files[path];
  const taken = Object.keys(files).find((path) => existsSync(path) && (path === file || !isOurs(path)));
  if (taken)
    throw badInput(
      `${taken} already exists, and was left as it is. Name another file: inquest init other.suite${extname(file)}`,
    );
  const store = relative('.', folderOf(storeLocation(options.store))).replaceAll(sep, '/');
  const isInside = store !== '' && !store.startsWith('..') && !isAbsolute(store);
  const ignored = isInside && ignore(store);
  // The suite comes last, so that a command which was cut short can be repeated.
  for (const [path, text] of Object.entries(files).reverse()) writeWhole(path, text);
  output.result({ suite: file, ignored: isInside ? `${store}/` : null }, () => [
    `Wrote ${Object.keys(files).join(' and ')}${ignored ? `, and added ${store}/ to .gitignore` : ''}.`,
    `Run it with: ${output.command('run', file)}`,
  ]);
  return EXIT.fine;
}

function example(folder: string, name: string): string {
  return readFileSync(packageFile('examples', folder, name), 'utf8');
}

/** The suite, and a stand-in agent that lets it run at once. */
function yamlStarter(file: string): Record<string, string> {
  const agent = file.replace(YAML, '.agent.mjs');
  const folder = resolve(dirname(file));
  const schema = relative(folder, installedSchema(folder) ?? packageFile(SCHEMA)).replaceAll(sep, '/');
  const suite = example('yaml', 'suite.yaml')
    .replace(/(?<=\$schema=).*/, () => schema)
    .replace('./agent.mjs', () => `'./${basename(agent).replaceAll("'", "''")}'`);
  return { [file]: suite, [agent]: example('yaml', 'agent.mjs') };
}

/** Through node_modules rather than behind its links, so that the path holds on a colleague's machine. */
function installedSchema(folder: string): string | undefined {
  const path = join(folder, 'node_modules', 'agent-inquest', SCHEMA);
  if (existsSync(path)) return path;
  return dirname(folder) === folder ? undefined : installedSchema(dirname(folder));
}

/** False when the entry was already there. */
function ignore(folder: string): boolean {
  const text = existsSync('.gitignore') ? readFileSync('.gitignore', 'utf8') : '';
  if (text.split('\n').some((line) => line.trim().replace(/^\/|\/$/g, '') === folder)) return false;
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  appendWhole('.gitignore', `${text === '' || text.endsWith('\n') ? '' : newline}${folder}/${newline}`);
  return true;
}
