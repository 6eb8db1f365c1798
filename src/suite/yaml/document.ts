import { isUtf8 } from 'node:buffer';
import { isAlias, isCollection, isMap, isScalar, isSeq, type ParsedNode, type YAMLError } from 'yaml';
import { badInput } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { encodingOf, MIB, readLimited, YAML_FILE } from '../../core/limits.ts';
import { grouped } from '../../core/text.ts';
import { MAX_DEPTH, parseYaml, TOO_DEEP } from './parse.ts';

/** A YAML value with its aliases and merge keys resolved. A scalar keeps its text, as `007` is not always 7. */
export type Tree = { line: number } & (
  | { kind: 'scalar'; value: unknown; text: string; literal?: true }
  | { kind: 'list'; items: Tree[] }
  | { kind: 'map'; entries: Map<string, Tree> }
);

/** An alias costs nothing to parse, but whatever uses the tree pays for each one in full. */
const MAX_VALUES = 10_000_000;
const MAX_TEXT = 256 * MIB;

/** What a value comes to with its aliases written out. */
interface Extent {
  values: number;
  text: number;
  depth: number;
}

const QUOTE = 'Put quotes around the text.';
const REMEDIES: Partial<Record<YAMLError['code'], string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'Check the indentation, and put quotes around text that holds a colon and a space.',
  RESOURCE_EXHAUSTION: 'Flatten it.',
  TAB_AS_INDENT: 'Indent with spaces.',
  TAG_RESOLVE_FAILED: QUOTE,
  BAD_DQ_ESCAPE: 'Use single quotes around text that holds a backslash.',
};
const REWORDED: Partial<Record<YAMLError['code'], string>> = {
  NON_STRING_KEY: `A key must be text. Put quotes around a value that starts with {{`,
};

/** `shown` names the file in errors. */
export function readTree(file: string, shown: string): Tree {
  const text = decode(readLimited(file, YAML_FILE, shown), shown);
  const { document, lineAt } = parseYaml(text, { schema: 'core', merge: false, stringKeys: true, uniqueKeys: false });
  const { contents, errors, warnings } = document;
  const refuse = (offset: number, message: string): never => {
    throw badInput(`${shown}, line ${lineAt(offset)}: ${message}`);
  };
  // An unknown tag is only a warning, but it swallows the first word of "!important message".
  const [error] = [...errors, ...warnings.filter(({ code }) => code === 'TAG_RESOLVE_FAILED')];
  // Text that was copied from a web page or a chat. The parser's own error comes lines later.
  const pasted = error ? text.search(/^[ \w-]*:?\u00a0/m) : -1;
  if (pasted >= 0) refuse(pasted, 'This line has a no-break space. Replace it with an ordinary one.');
  if (error) refuse(error.pos[0], `${REWORDED[error.code] ?? error.message}. ${REMEDIES[error.code] ?? ''}`.trim());

  const anchors = new Map<string, { tree: Tree; extent: Extent } | undefined>();
  let [values, characters, depth, deepest] = [0, 0, 0, 0];
  const count = (extent: Extent, offset: number): void => {
    values += extent.values;
    characters += extent.text;
    deepest = Math.max(deepest, depth + extent.depth);
    if (deepest > MAX_DEPTH) refuse(offset, `${TOO_DEEP}. Flatten it.`);
    if (values <= MAX_VALUES && characters <= MAX_TEXT) return;
    const limit = values > MAX_VALUES ? `${grouped(MAX_VALUES)} values` : `${MAX_TEXT / MIB} MiB`;
    refuse(offset, `With its aliases written out, the file is over the limit of ${limit}. Repeat less, or split it.`);
  };

  const convert = (node: ParsedNode | null, parentOffset: number): Tree => {
    const offset = node?.range[0] ?? parentOffset;
    if (isAlias(node)) {
      const problem = anchors.has(node.source) ? 'is inside its own anchor.' : `has no anchor above it. ${QUOTE}`;
      const { tree, extent } = anchors.get(node.source) ?? refuse(offset, `The alias *${node.source} ${problem}`);
      count(extent, offset);
      return tree;
    }
    if (node?.anchor) anchors.set(node.anchor, undefined);
    const before = { values, characters, deepest };
    deepest = depth;
    count({ values: 1, text: isScalar(node) ? node.source.length : 0, depth: isCollection(node) ? 1 : 0 }, offset);
    depth++;
    const tree = contentOf(node, offset);
    depth--;
    const extent = { values: values - before.values, text: characters - before.characters, depth: deepest - depth };
    deepest = Math.max(deepest, before.deepest);
    if (node?.anchor) anchors.set(node.anchor, { tree, extent });
    return tree;
  };

  const contentOf = (node: ParsedNode | null, offset: number): Tree => {
    const line = lineAt(offset);
    if (isSeq(node)) return { kind: 'list', line, items: node.items.map((item) => convert(item, offset)) };
    if (isMap(node)) return { kind: 'map', line, entries: entriesOf(node.items) };
    if (!isScalar(node)) return { kind: 'scalar', line, value: null, text: '' };
    const [, cut] = /^[ \t]+(#\d\S*)/.exec(text.slice(node.range[1], node.range[2])) ?? [];
    if (cut && node.type === 'PLAIN') refuse(offset, `YAML drops ${cut} and what follows as a comment. ${QUOTE}`);
    return { kind: 'scalar', line, value: node.value, text: node.source };
  };

  const entriesOf = (pairs: { key: ParsedNode; value: ParsedNode | null }[]): Map<string, Tree> => {
    const entries = new Map<string, Tree>();
    const written = new Map<string, number>();
    for (const { key, value } of pairs) {
      const [offset] = key.range;
      const name = isScalar(key) ? key.source : '';
      characters += name.length;
      const tree = convert(value, offset);
      if (text.slice(offset, key.range[1]) === '<<') {
        for (const merged of tree.kind === 'list' ? tree.items : [tree]) {
          if (merged.kind !== 'map') return refuse(offset, '<< takes the alias of a mapping, as in <<: *defaults.');
          for (const [field, item] of merged.entries) if (!entries.has(field)) entries.set(field, item);
        }
        continue;
      }
      if (written.has(name)) refuse(offset, `The key "${name}" is already on line ${written.get(name)}. Keep one.`);
      written.set(name, lineAt(offset));
      entries.set(name, { ...tree, line: lineAt(offset) });
    }
    return entries;
  };
  return convert(contents, 0);
}

function decode(bytes: Uint8Array, shown: string): string {
  const encoding = encodingOf(bytes);
  const text = new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
  const broken = text.indexOf(encoding !== 'utf-8' || isUtf8(bytes) ? '\0' : '\ufffd');
  if (broken < 0) return text;
  throw badInput(`${shown}, line ${text.slice(0, broken).split('\n').length}: This is not UTF-8. Save it as UTF-8.`);
}

/** A value from elsewhere as a tree. Its text is never taken for a placeholder or a module. */
export function treeOf(value: unknown, line: number): Tree {
  if (Array.isArray(value)) return { kind: 'list', line, items: value.map((item) => treeOf(item, line)) };
  if (!isObject(value) || value instanceof Date)
    return { kind: 'scalar', line, value, text: String(value), literal: true };
  return { kind: 'map', line, entries: new Map(Object.entries(value).map(([key, item]) => [key, treeOf(item, line)])) };
}

/** The plain value. A number that would lose its leading zero, its plus or some digits stays text. */
export function dataOf(tree: Tree): unknown {
  if (tree.kind === 'list') return tree.items.map(dataOf);
  if (tree.kind === 'map') return Object.fromEntries([...tree.entries].map(([key, item]) => [key, dataOf(item)]));
  const { value, text } = tree;
  if (typeof value !== 'number' || tree.literal) return value;
  if (String(value) === text && Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
  const digits = text.replace(/e.*|\D/gi, '').replace(/^0+|0+$/g, '');
  const isAltered = /^\+|^-?0[\dxo]/.test(text) || digits.length > 15 || Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return isAltered && /\d/.test(text) ? text : value;
}

/** Like `dataOf`, with every scalar as the text that was written. */
export function writtenOf(tree: Tree): unknown {
  if (tree.kind === 'list') return tree.items.map(writtenOf);
  if (tree.kind === 'map') return Object.fromEntries([...tree.entries].map(([key, item]) => [key, writtenOf(item)]));
  return tree.text;
}
