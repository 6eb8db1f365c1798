import { badInput } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import type { Output } from '../output.ts';
import { type DatasetOptions, pullDatasetCommand } from '../pull/dataset.ts';
import { pullTracesCommand, type TracesOptions } from '../pull/traces.ts';

const KINDS = {
  traces: {
    pull: pullTracesCommand,
    flags: ['since', 'until', 'limit', 'name', 'user', 'session', 'tag', 'environment'],
  },
  dataset: { pull: pullDatasetCommand, flags: ['out', 'input', 'force'] },
};

export default async function pull(
  output: Output,
  what: string,
  names: string[],
  options: TracesOptions & DatasetOptions,
): Promise<number> {
  if (what !== 'traces' && what !== 'dataset')
    throw badInput(`Cannot pull ${quote(what)}. Write "pull traces", or "pull dataset NAME --out FILE".`);
  const other = what === 'traces' ? 'dataset' : 'traces';
  const stray = KINDS[other].flags.find((flag) => flag in options);
  if (stray) throw badInput(`--${stray} is for "pull ${other}". Leave it out.`);
  return KINDS[what].pull(output, names, options);
}
