import { badInput } from '../../core/errors.ts';
import { clip, quote } from '../../core/text.ts';
import { describeEmbedder, type Embedder, similarities } from '../../models/embedder.ts';
import { ofReply } from '../blame.ts';
import { type Check, type Finding, finding } from '../check.ts';
import { requireOptions } from '../options.ts';
import { optionsText } from './options-text.ts';
import { unlessOverBudget } from './over-budget.ts';

export interface SimilarityOptions {
  /** The least cosine that passes. The default, 0.75, was chosen for the default embedder. */
  threshold?: number;
  /** Default 'local:Xenova/all-MiniLM-L6-v2'. */
  embedder?: Embedder;
}

export const DEFAULT_THRESHOLD = 0.75;
const EXAMPLE = "'Refunds take five days.', { threshold: 0.8 }";

/** The last reply is close in meaning to the reference, or to one of several. The value is the highest cosine. */
export function similarTo(reference: string | string[], options: SimilarityOptions = {}): Check {
  const references = [reference].flat();
  if (references.length === 0 || references.some((text) => typeof text !== 'string' || !text.trim()))
    throw badInput(`similarTo() takes a reference answer, or a list of them, as in similarTo(${EXAMPLE}).`);
  requireOptions('similarTo', options, ['threshold', 'embedder'], EXAMPLE);
  const { threshold = DEFAULT_THRESHOLD, embedder } = options;
  const judge = { embedder: describeEmbedder(embedder) };
  return ofReply({
    name: `similarTo(${clip(JSON.stringify(reference), 60)}${optionsText({ threshold: options.threshold })})`,
    source: JSON.stringify([references, threshold]),
    async evaluate({ output }, context) {
      const cosines = await similarities(embedder, output, references, context).catch(unlessOverBudget);
      if (!Array.isArray(cosines)) return { ...cosines, judge };
      const best = Math.max(...cosines);
      const nearest = references[cosines.indexOf(best)] ?? '';
      return { ...against(threshold, best, `the similarity of ${quote(output)} to ${quote(nearest)}`), judge };
    },
  });
}

/** The figure is rounded down, so that one just short of the threshold never reads as meeting it. */
export function against(threshold: number, value: number, measure: string): Finding {
  const passed = value >= threshold;
  const shown = Math.floor(value * 1000 + 1e-9) / 1000;
  return { ...finding(passed, `${measure} is ${shown}, ${passed ? 'at least' : 'below'} ${threshold}`), value };
}
