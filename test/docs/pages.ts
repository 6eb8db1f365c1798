import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/project.ts';

export interface Block {
  path: string;
  /** The line of the opening fence. */
  line: number;
  language: string;
  /** From ```ts title="…": the file that the block is. */
  title?: string;
  code: string;
}

export interface Page {
  path: string;
  /** The page with its blocks blanked, so that lines keep their numbers. */
  prose: string;
  blocks: Block[];
}

const FENCED = /^( *)(`{3,}|~{3,})(\w*)(.*)\n([\s\S]*?)^ *\2 *$/gm;

export const read = (path: string): string => readFileSync(join(ROOT, path), 'utf8');

export const lineAt = (text: string, offset: number): number => text.slice(0, offset).split('\n').length;

export function filesUnder(folder: string, pattern: RegExp): string[] {
  const names = readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' });
  const paths = names.map((name) => `${folder}/${name.replaceAll('\\', '/')}`);
  return paths.filter((path) => pattern.test(path) && !/\/(node_modules|\.\w+)\//.test(path)).sort();
}

export function parsePage(path: string, text: string): Page {
  const blocks = [...text.matchAll(FENCED)].map(({ 1: indent, 3: language, 4: rest, 5: code, index }) => ({
    path,
    line: lineAt(text, index),
    language,
    title: /title="(.*?)"/.exec(rest)?.[1],
    code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
  const prose = text.replace(FENCED, (block) => block.replace(/./g, ''));
  const stray = /^[ >]*(```|~~~)/m.exec(prose);
  if (stray) throw new Error(`${path}:${lineAt(prose, stray.index)}: this block is never closed, or is inside a quote`);
  return { path, prose, blocks };
}

export const PAGES = ['README.md', 'CONTRIBUTING.md', ...filesUnder('docs', /\.md$/)].map((path) =>
  parsePage(path, read(path)),
);

/** The languages that each test of this folder takes. `shown` is what is printed, or what no parser would refuse. */
export const LANGUAGES = {
  typed: ['ts', 'js'],
  python: ['python'],
  data: ['yaml', 'json', 'jsonl', 'sh'],
  shown: ['text', 'console', 'csv', 'diff'],
};

export function blocksIn(languages: string[], pages = PAGES): Block[] {
  return pages.flatMap(({ blocks }) => blocks.filter(({ language }) => languages.includes(language)));
}

/** A page of blocks that are wrong on purpose, to show that a test can fail. */
export function faultyBlocks(language: string, ...codes: string[]): Block[] {
  return parsePage('faulty.md', codes.map((code) => `\`\`\`${language}\n${code}\n\`\`\`\n`).join('')).blocks;
}

/** A whole file, to be checked like a block. */
export function asBlock(path: string): Block {
  return { path, line: 0, language: path.endsWith('js') ? 'js' : 'ts', title: path, code: read(path) };
}
