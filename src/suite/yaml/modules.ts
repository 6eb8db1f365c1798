import { resolve } from 'node:path';
import { suggestion } from '../../core/text.ts';
import { ModuleNeeded, type Place } from './place.ts';
import { either, type Shape } from './shapes.ts';

const REFERENCE = /^(.+\.[cm]?[jt]s)(?:#([\w$]+))?$/;
const RELATIVE = /^\.\.?[/\\]/;

/** Where text is allowed too, only a path that starts with a dot names a module. */
export function namesModule({ string = '', tree }: Place): boolean {
  return RELATIVE.test(string) && REFERENCE.test(string) && !('literal' in tree);
}

function exportsOf(path: string, place: Place): Record<string, unknown> {
  const file = resolve(place.scope.folder, path.replaceAll('\\', '/'));
  const found = place.scope.modules.get(file);
  if (!found) throw new ModuleNeeded(file, place);
  return found;
}

export function exportOf(path: string, name: string, place: Place): unknown {
  const all = exportsOf(path, place);
  if (Object.hasOwn(all, name)) return all[name];
  // CommonJS, whose exports Node cannot always list.
  if (Object.hasOwn(Object(all.default), name)) return Object(all.default)[name];
  const names = Object.keys(all).filter((each) => !/^(__esModule|module\.exports)$/.test(each));
  const listed = names.length > 0 ? ` It exports ${names.join(', ')}: name one, as in ${path}#${names[0]}.` : '';
  const lacking = name === 'default' ? 'default export' : `export "${name}"`;
  throw place.error(`${place.path}: ${path} has no ${lacking}.${suggestion(name, names) || listed}`);
}

function reference<T>(load: (path: string, name: string, place: Place) => T): Shape<T> {
  return {
    schema: { type: 'string', pattern: REFERENCE.source },
    read(place) {
      const [, path, name = 'default'] = REFERENCE.exec(place.string ?? '') ?? [];
      if (!path)
        throw place.mustBe('the path of a JavaScript or TypeScript module, such as ./file.js or ./file.ts#name');
      return load(path, name, place);
    },
  };
}

/** `./file.js` is its default export, and `./file.js#name` another. */
export const exported = reference(exportOf);

/** A module that is loaded for what it does. */
export const loaded = reference((path, _name, place) => exportsOf(path, place));

export const exportedFunction = reference((path, name, place) => {
  const value = exportOf(path, name, place);
  if (typeof value !== 'function') throw place.error(`${place.path}: ${place.string} is not a function.`);
  return value;
});

export function orExported<T>(shape: Shape<T>): Shape {
  return either(namesModule, exported, shape);
}
