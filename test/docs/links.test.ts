import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/project.ts';
import { filesUnder, lineAt, PAGES, type Page, parsePage, read } from './pages.ts';

interface Link {
  place: string;
  path: string;
  anchor?: string;
}

function linksOf({ path, prose }: Page): Link[] {
  const text = prose.replace(/`[^`\n]*`/g, 'code');
  return [...text.matchAll(/\]\(([^)\s]+)|^\[.*\]: (\S+)/gm)].flatMap(({ 1: inline, 2: reference, index }) => {
    const [file, anchor] = (inline ?? reference).split('#');
    if (/^[a-z]+:/.test(file)) return [];
    return { place: `${path}:${lineAt(text, index)}`, path: file ? posix.join(path, '..', file) : path, anchor };
  });
}

/** As GitHub makes them. */
function anchorsOf({ prose }: Page): string[] {
  const slugs = [...prose.matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/\]\(.*?\)|[^\p{L}\p{N}_ -]/gu, '')
      .replaceAll(' ', '-'),
  );
  return slugs.map((slug, index) => {
    const repeats = slugs.slice(0, index).filter((earlier) => earlier === slug).length;
    return repeats > 0 ? `${slug}-${repeats}` : slug;
  });
}

function broken(links: Link[], pages: Page[]): string[] {
  return links.flatMap(({ place, path, anchor }) => {
    const page = pages.find((each) => each.path === path);
    if (!page && !existsSync(join(ROOT, path))) return `${place}: there is no ${path}`;
    return anchor && !(page && anchorsOf(page).includes(anchor)) ? `${place}: ${path} has no #${anchor}` : [];
  });
}

function unreachable(pages: Page[]): string[] {
  const reached = new Set(['README.md']);
  for (const path of reached)
    for (const link of pages.filter((page) => page.path === path).flatMap(linksOf)) reached.add(link.path);
  return pages.map(({ path }) => path).filter((path) => !reached.has(path));
}

test('every link and anchor resolves', () => {
  const links = PAGES.flatMap(linksOf);
  expect(broken(links, PAGES)).toEqual([]);
  expect(links.length).toBeGreaterThan(200);
});

test('every page that a message, comment or example names exists', () => {
  const files = ['src', 'examples', 'deploy', 'bench', 'python/src'].flatMap((folder) =>
    filesUnder(folder, /(?<!\.test)\.(m?[jt]s|py|ya?ml)$/),
  );
  const links = files.flatMap((place) =>
    [...read(place).matchAll(/(?<![\w/])(docs\/[\w-]+\.md)(?:#([\w-]+))?/g)].map(([, path, anchor]) => ({
      place,
      path,
      anchor,
    })),
  );
  expect(broken(links, PAGES)).toEqual([]);
  expect(links.length).toBeGreaterThan(0);
});

test('every page can be reached from the README', () => {
  expect(unreachable(PAGES)).toEqual([]);
});

test('a missing file, a missing heading and a page that only links to itself are found', () => {
  const pages = [
    parsePage('README.md', '[a](docs/a.md#the-x-flag-1) `[b](code.md)`\n[c](gone.md)\n[d](docs/a.md#comment)'),
    parsePage('docs/a.md', '# The `x` flag\n## The `x` flag\n```sh\n# comment\n```\n[up](../README.md)'),
    parsePage('docs/alone.md', '# Alone\n[here](#alone)'),
  ];
  expect(broken(pages.flatMap(linksOf), pages)).toEqual([
    'README.md:2: there is no gone.md',
    'README.md:3: docs/a.md has no #comment',
  ]);
  expect(unreachable(pages)).toEqual(['docs/alone.md']);
});
