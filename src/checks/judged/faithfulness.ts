import { ofReply } from '../blame.ts';
import type { Check } from '../check.ts';
import { CLAIM_PROMPTS, supportedShare } from './claims.ts';
import { judged } from './judged.ts';
import { checkOptions, isText } from './options.ts';
import { CONTEXT_RULES, type ContextOptions, contextsOf, questionOf } from './retrieved.ts';

/** The share of the last reply's claims that the retrieved documents support. */
export function faithfulness(options: ContextOptions = {}): Check {
  checkOptions('faithfulness', options, CONTEXT_RULES);
  const { threshold = 0.8 } = options;
  const check = judged({
    name: 'faithfulness',
    options,
    settings: { threshold },
    wording: [CLAIM_PROMPTS, options.contexts],
    async evaluate(run, ask) {
      if (!isText(run.output)) return { outcome: 'skipped', reason: 'the reply is empty, so it makes no claims' };
      const contexts = contextsOf(run, options, 'conversation');
      const question = questionOf(run);
      return supportedShare(ask, { subject: 'reply', question, answer: run.output, contexts, threshold });
    },
  });
  return ofReply(check);
}
