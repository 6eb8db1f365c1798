import { blame } from '../blame.ts';
import { type Check, inconclusive } from '../check.ts';
import { CLAIM_PROMPTS, supportedShare } from './claims.ts';
import { judged } from './judged.ts';
import { checkOptions, textFrom } from './options.ts';
import {
  atSearch,
  contextsOf,
  defaultReference,
  questionOf,
  REFERENCE_RULES,
  type ReferenceOptions,
} from './retrieved.ts';

/** The share of the right answer's claims that the retrieved documents support. */
export function contextRecall(options: ReferenceOptions = {}): Check {
  checkOptions('contextRecall', options, REFERENCE_RULES);
  const { threshold = 0.8, reference = defaultReference } = options;
  return judged({
    name: 'contextRecall',
    options,
    settings: { threshold },
    wording: [CLAIM_PROMPTS, options.contexts, options.reference],
    async evaluate(run, ask) {
      const answer = textFrom(reference, run);
      if (!answer) return inconclusive('the run has no reference answer; set vars.reference or the reference option');
      const contexts = contextsOf(run, options, 'conversation');
      const found = await supportedShare(ask, {
        subject: 'reference',
        question: questionOf(run),
        answer,
        contexts,
        threshold,
      });
      return blame(found, () => atSearch(run, options, 'conversation'));
    },
  });
}
