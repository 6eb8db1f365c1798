import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Check } from '../../checks/check.ts';
import { readLimitedText, YAML_FILE } from '../../core/limits.ts';
import { dataOf, readTree } from './document.ts';
import { exportOf } from './modules.ts';
import type { Place } from './place.ts';
import { type Assertion, PROMPTFOO_TYPES, promptfooCheck } from './promptfoo.ts';
import { about, amount, choice, data, define, fields, isList, object, type Shape, text } from './shapes.ts';

const FILE = /^file:\/\/(.+?)(?::([\w$]+))?$/;
const INSTEAD = {
  weight: 'Every check must pass, so none has a weight. Remove it.',
  transform: 'Checks read the reply as it is. Pick it out with the reply option of the agent, or use javascript.',
  contextTransform: 'Give the documents as vars.context, or wrap the search in retrieval().',
  rubricPrompt: "The judge's prompt is fixed. Put what it should know in the value.",
  assert: 'Groups of assertions are not supported. List them one by one.',
};

/** One of promptfoo's assertions. */
export const assertion: Shape<Check> = define('assertion', () => {
  const types = PROMPTFOO_TYPES.flatMap((type) => [type, `not-${type}`]);
  const written = fields(
    {
      type: about("promptfoo's name for the assertion.", choice(types)),
      value: about('What is expected. It may hold {{var}}, or be file://path.', data),
      threshold: about('The limit, for the types that measure something.', amount),
      metric: about("The check's name in reports and the gate.", text),
      provider: about('The judge or embedder, such as openai:gpt-4o.', text),
      config: about('Given to javascript as context.config.', object),
    },
    { required: ['type'], instead: INSTEAD },
  );
  return {
    schema: written.schema,
    read(given) {
      // Its placeholders are its own, and no concern of a check around it.
      const place = given.within({ onPlaceholder: undefined });
      const type = place.field('type')?.string;
      if (type !== undefined && !types.includes(type)) place.run(() => promptfooCheck({ type }));
      const at = place.field('value');
      const value = at && readValue(at, /(-any|-all|similar|eval)$/.test(type ?? ''));
      return place.run(() => promptfooCheck({ ...written.read(place), value } as Assertion));
    },
  };
});

/** `ofTexts` is for the types whose lists hold text, in which 1.10 is not 1.1. */
function readValue(place: Place, ofTexts: boolean): unknown {
  if (place.isEmpty) return undefined;
  if (ofTexts && isList(place)) return place.items().map((item) => readValue(item, false));
  const [, path, name = 'default'] = FILE.exec(place.string ?? '') ?? [];
  if (!path) return place.tree.kind === 'scalar' ? text.read(place) : data.read(place);
  if (/\.[cm]?[jt]s$/.test(path)) return exportOf(path, name, place);
  const file = resolve(place.scope.folder, path);
  if (!existsSync(file)) throw place.error(`${place.path}: there is no file at ${path}.`);
  if (/\.(json|ya?ml)$/i.test(path)) return dataOf(readTree(file, path));
  if (!/\.(txt|md)$/i.test(path)) throw place.mustBe('a .json, .yaml, .txt, .md, .js or .ts file');
  return place.run(() => readLimitedText(file, { ...YAML_FILE, remedy: 'Name a shorter text.' }, path)).trim();
}
