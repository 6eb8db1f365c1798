import { existsSync } from 'node:fs';
import { stringify } from 'yaml';
import { badInput } from '../../core/errors.ts';
import { overLimit, YAML_FILE } from '../../core/limits.ts';
import { Secrets } from '../../core/secrets.ts';
import { clip, plural, quote } from '../../core/text.ts';
import { LangfuseApi } from '../../ingest/langfuse/api.ts';
import { pullDataset } from '../../ingest/langfuse/dataset.ts';
import { writeDurably } from '../../store/proof/files.ts';
import { EXIT, type Output } from '../output.ts';

export interface DatasetOptions {
  url?: string;
  out?: string;
  input?: string;
  force?: boolean;
}

export async function pullDatasetCommand(output: Output, names: string[], options: DatasetOptions): Promise<number> {
  const [name] = names;
  const { out, input } = options;
  if (!name || names.length > 1 || out === undefined)
    throw badInput('Name one dataset and a file, as in: pull dataset NAME --out cases.yaml.');
  if (!/\.(ya?ml|json)$/i.test(out)) throw badInput(`--out must name a .yaml or .json file, which ${out} is not.`);
  if (existsSync(out) && !options.force)
    throw badInput(`${out} exists. Give --out another file, or replace it with --force.`);

  const api = new LangfuseApi(options.url, { warn: (message) => output.warn(message) });
  const { cases, archived, empty } = Secrets.fromEnvironment().redact(await pullDataset(api, name, input));
  const lacking = input === undefined ? 'no message in its input' : `no input field ${quote(input)}`;
  if (cases.length === 0)
    throw badInput(
      empty.length > 0
        ? `Each item of ${quote(name)} has ${lacking}. Name the field that holds the user's message with --input.`
        : `The dataset ${quote(name)} has no active items, so nothing was written.`,
    );
  const text = /\.json$/i.test(out)
    ? `${JSON.stringify(cases, null, 2)}\n`
    : stringify(cases, { lineWidth: 0, aliasDuplicateObjects: false });
  await writeDurably(out, [text]);

  if (Buffer.byteLength(text) > YAML_FILE.bytes)
    output.warn(`${overLimit(out, YAML_FILE.bytes)} for a file of cases. Split it before a suite names it.`);
  if (empty.length > 0)
    output.warn(`Left out ${plural(empty.length, 'item')}, each with ${lacking}: ${clip(empty.join(', '), 300)}`);
  output.result({ file: out, cases: cases.length, archived, leftOut: empty }, () => [
    `Wrote ${plural(cases.length, 'case')} to ${out}${archived > 0 ? `, without ${plural(archived, 'archived item')}` : ''}.`,
    "Name the file as a suite's cases. A check can use an item's expected output as {{expected}}.",
  ]);
  return empty.length > 0 ? EXIT.inconclusive : EXIT.fine;
}
