import { badInput } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { describeEmbedder, similarities } from '../../models/embedder.ts';
import { ofReply } from '../blame.ts';
import { type Check, finding, inconclusive } from '../check.ts';
import type { CheckResult } from '../custom.ts';
import { requireOptions } from '../options.ts';
import { contradiction, wordOverlap } from './contradiction.ts';
import { optionsText } from './options-text.ts';
import { unlessOverBudget } from './over-budget.ts';
import { relation } from './relation.ts';
import { against, DEFAULT_THRESHOLD, type SimilarityOptions } from './similar-to.ts';

export interface SameAnswerOptions extends SimilarityOptions {
  /** 'meaning', the default, uses an embedder; 'words' needs no model; a function compares the two replies itself. */
  by?: 'meaning' | 'words' | ((reply: string, other: string) => CheckResult | Promise<CheckResult>);
}

const WORDS_THRESHOLD = 0.4;
const EXAMPLE = "'refund-window', { by: 'words', threshold: 0.5 }";

/** For a rephrased question: the last reply gives the same answer as in the same trial of another case. */
export function sameAnswerAs(caseId: string, options: SameAnswerOptions = {}): Check {
  if (typeof caseId !== 'string' || caseId === '')
    throw badInput(`sameAnswerAs() takes the id of another case, as in sameAnswerAs(${EXAMPLE}).`);
  requireOptions('sameAnswerAs', options, ['by', 'threshold', 'embedder'], EXAMPLE);
  const { by = 'meaning', embedder, threshold = by === 'words' ? WORDS_THRESHOLD : DEFAULT_THRESHOLD } = options;
  if (by !== 'meaning' && by !== 'words' && typeof by !== 'function')
    throw badInput(`by is 'meaning', 'words' or a function of the two replies, as in sameAnswerAs(${EXAMPLE}).`);
  if (by !== 'meaning' && embedder !== undefined) throw badInput("Only by: 'meaning' uses an embedder. Leave one out.");
  const shown = optionsText({ by: by === 'words' ? by : undefined, threshold: options.threshold });
  const name = `sameAnswerAs(${JSON.stringify(caseId)}${shown})`;

  if (typeof by === 'function') {
    if (options.threshold !== undefined) throw badInput('Your own comparison uses no threshold. Leave it out.');
    return ofReply({ ...relation(name, caseId, (run, other) => by(run.output, other.output)), source: by.toString() });
  }
  const judged = by === 'meaning' ? { judge: { embedder: describeEmbedder(embedder) } } : {};
  return ofReply({
    name,
    peer: caseId,
    async evaluate(run, context) {
      const { peer } = context;
      if (!peer) return inconclusive(`there is no run of the case "${caseId}" to compare with`);
      const replies = `${quote(run.output)} and, in the case "${caseId}", ${quote(peer.output)}`;
      const conflict = contradiction(run, peer);
      // The value is 0, or a floor on it would reward a contradiction in the same words.
      if (conflict) return { ...finding(false, `${conflict}: ${replies}`), value: 0, ...judged };
      if (by === 'words')
        return against(threshold, wordOverlap(run.output, peer.output), `the word overlap of ${replies}`);
      const cosines = await similarities(embedder, run.output, [peer.output], context).catch(unlessOverBudget);
      if (!Array.isArray(cosines)) return { ...cosines, ...judged };
      const [cosine = 0] = cosines;
      return { ...against(threshold, cosine, `the similarity of ${replies}`), ...judged };
    },
  });
}
