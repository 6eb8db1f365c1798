import { existsSync } from 'node:fs';
import { basename, dirname, relative, resolve, sep } from 'node:path';
import { Document, isCollection, isScalar, parseDocument, visit, type YAMLSeq } from 'yaml';
import { badInput } from '../../core/errors.ts';
import { updateWhole } from '../../core/files.ts';
import { readLimitedText, tooLarge, YAML_FILE } from '../../core/limits.ts';
import { readPins } from '../../suite/pins/load-pins.ts';
import type { Pin } from '../../suite/pins/pin.ts';

const SHORT_LINE = 100;
const PINS_FILE = { ...YAML_FILE, remedy: 'Name another file with --out, or pin a run that read less.' };

/** The file that `inquest pin` adds to. What is in it already stays, comments included. */
export class PinsFile {
  readonly path: string;
  private readonly suite: string;

  /** Reads it at once, so that a file which cannot take the pin is refused before anything runs. */
  constructor(path: string, suite: string) {
    if (!/\.ya?ml$/i.test(path)) throw badInput('Pins are saved as YAML. Give --out a name that ends in .yaml.');
    this.path = path;
    this.suite = suite;
    this.read();
  }

  requireFree(id: string): void {
    if (this.read().ids.includes(id))
      throw badInput(`${this.path} already has the pin "${id}". Remove it, or give another --id.`);
  }

  /** To the file as it is now: another pin, or an edit, may have come while the agent ran. */
  add(pin: Pin): void {
    updateWhole(this.path, () => {
      this.requireFree(pin.id);
      const text = withPin(this.read().document, pin);
      // The pins that it holds already could not be run any more.
      if (Buffer.byteLength(text) > PINS_FILE.bytes) throw tooLarge(`With this pin, ${this.path}`, PINS_FILE);
      return text;
    });
  }

  private read(): { document: Document; ids: string[] } {
    const { path, suite } = this;
    if (!existsSync(path)) {
      const named = relative(dirname(path), suite).replaceAll(sep, '/');
      const document = new Document({ suite: named.startsWith('.') ? named : `./${named}`, pins: [] });
      document.commentBefore = ` Failures kept with the data that they read. Run them with: inquest run ${basename(path)}`;
      return { document, ids: [] };
    }
    const text = readLimitedText(path, PINS_FILE);
    if (!/^pins\s*:/m.test(text)) throw badInput(`${path} is not a file of pins. Name another with --out.`);
    const content = readPins(text, path);
    if (resolve(dirname(path), content.suite) !== suite)
      throw badInput(`${path} holds the pins of ${content.suite}. Name another file with --out.`);
    return { document: parseDocument(text), ids: content.pins.map(({ id }) => id) };
  }
}

function withPin(document: Document, pin: Pin): string {
  const isEmpty = (value: unknown): boolean =>
    typeof value === 'object' && value !== null && Object.keys(value).length === 0;
  const node = document.createNode(
    { ...pin, vars: isEmpty(pin.vars) ? undefined : pin.vars },
    { aliasDuplicateObjects: false },
  );
  // A row or a list of parameters reads best on one line.
  visit(node, (_key, item, path) => {
    const parent = path.at(-1);
    const key = parent && 'key' in parent && isScalar(parent.key) ? parent.key.value : undefined;
    const isFlat = isCollection(item) && item.items.every((each) => isScalar(each) || isScalar(Object(each).value));
    const isDatum = isCollection(item) && ['sql', 'request', 'tool'].some((field) => item.has(field));
    if (isFlat && !isDatum && key !== 'turns' && item !== node && JSON.stringify(item).length < SHORT_LINE)
      item.flow = true;
  });
  const pins = document.get('pins') as YAMLSeq;
  pins.flow = false;
  pins.add(Object.assign(node, { spaceBefore: pins.items.length > 0 }));
  return document.toString({ lineWidth: 0 });
}
