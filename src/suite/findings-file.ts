import { existsSync } from 'node:fs';
import { isSeq, stringify } from 'yaml';
import { badInput } from '../core/errors.ts';
import { updateWhole } from '../core/files.ts';
import type { JsonObject } from '../core/json.ts';
import { readLimitedText, YAML_FILE } from '../core/limits.ts';
import { clip } from '../core/text.ts';
import { parseYaml } from './yaml/parse.ts';

const OTHER_FILE = 'Name another file with --out.';

/** The YAML file of cases that `explore` adds to. What is in it already stays as it is, comments included. */
export class FindingsFile {
  readonly path: string;

  /** Reads it at once, so that a file which cannot take findings is refused before the search. */
  constructor(path: string) {
    if (!/\.ya?ml$/i.test(path)) throw badInput(`Findings are saved as YAML. Give --out a name that ends in .yaml.`);
    this.path = path;
    this.read();
  }

  /** Each case goes under its note. Gives how many were new. */
  add(findings: { note: string; saved: JsonObject & { id: string } }[]): number {
    let added = 0;
    if (findings.length === 0) return added;
    updateWhole(this.path, () => {
      const { text, ids } = this.read();
      const fresh = findings.filter(({ saved }) => !ids.has(saved.id) && ids.add(saved.id));
      added = fresh.length;
      const entries = fresh.map(({ note, saved }) => `# ${clip(note, 200)}\n${stringify([saved], { lineWidth: 0 })}`);
      return added === 0 ? undefined : [...(text.trim() ? [`${text.trimEnd()}\n`] : []), ...entries].join('\n');
    });
    return added;
  }

  private read(): { text: string; ids: Set<unknown> } {
    const text = existsSync(this.path) ? readLimitedText(this.path, { ...YAML_FILE, remedy: OTHER_FILE }) : '';
    const { document } = parseYaml(text);
    const { contents, errors } = document;
    const isList = isSeq(contents) && !contents.flow && /^-/m.test(text);
    if (errors.length > 0 || (contents !== null && !isList))
      throw badInput(`${this.path} is not a list of cases, so findings cannot be added. ${OTHER_FILE}`);
    return { text, ids: new Set(((document.toJS() ?? []) as unknown[]).map((entry) => Object(entry).id)) };
  }
}
