import { realpathSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { ambient } from '../../capture/context.ts';
import { guardRealSystems } from '../../capture/guards.ts';
import { loadWithoutWriting } from '../../capture/scratch.ts';
import { badInput, messageOf } from '../../core/errors.ts';
import { readLimitedText, YAML_FILE } from '../../core/limits.ts';
import { STORE_FILE } from '../../store/location.ts';
import type { ResolvedSuite } from '../cases.ts';
import { parseYaml } from '../yaml/parse.ts';
import { type PinsFile, pinnedSuite, pinsFileRule } from './pinned-suite.ts';

/** Throws a message that names the file. */
export function readPins(text: string, shown: string): PinsFile {
  return naming(shown, () => {
    const { document, lineAt } = parseYaml(text);
    const [error] = document.errors;
    if (error) throw badInput(`line ${lineAt(error.pos[0])}: ${error.message}.`);
    const content: unknown = document.toJS();
    pinsFileRule(content, '');
    return content as PinsFile;
  });
}

/** A file of pins as a suite. The suite that it names is loaded as for a replay, so that it needs no database. */
export async function loadPins<Loaded extends { suite: ResolvedSuite; file: string }>(
  path: string,
  load: (path: string) => Promise<Loaded>,
): Promise<Loaded> {
  const file = realpathSync(path);
  const content = readPins(readLimitedText(file, YAML_FILE, path), path);
  if (ambient.purpose === 'run') {
    loadWithoutWriting('replay', [], STORE_FILE);
    guardRealSystems();
  }
  const loaded = await load(resolve(dirname(file), content.suite));
  return { ...loaded, file, suite: naming(path, () => pinnedSuite(loaded.suite, content)) };
}

function naming<T>(path: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw badInput(`${path}: ${messageOf(error)}`);
  }
}
