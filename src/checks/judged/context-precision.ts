import { plural } from '../../core/text.ts';
import { blame } from '../blame.ts';
import { type Check, inconclusive } from '../check.ts';
import { judged, mean, scored } from './judged.ts';
import { checkOptions, isText, textFrom } from './options.ts';
import {
  atSearch,
  contextsOf,
  defaultReference,
  questionOf,
  REFERENCE_RULES,
  type ReferenceOptions,
} from './retrieved.ts';
import { ruleOnEach, verdictForm } from './verdicts.ts';

const USEFULNESS = {
  instructions:
    'For each of "contexts", taken by itself, decide whether it holds information that helps to get from "question" ' +
    `to "answer". Being on the same topic is not enough.\n\n${verdictForm('context', '"useful": <true or false>')}`,
  list: 'contexts',
  field: 'useful',
};

/** Whether the useful documents were ranked first: the mean of precision@k over the ranks k that hold one. */
export function contextPrecision(options: ReferenceOptions = {}): Check {
  checkOptions('contextPrecision', options, REFERENCE_RULES);
  const { threshold = 0.7 } = options;
  return judged({
    name: 'contextPrecision',
    options,
    settings: { threshold },
    wording: [USEFULNESS, options.contexts, options.reference],
    async evaluate(run, ask) {
      const reference = textFrom(options.reference ?? defaultReference, run);
      if (options.reference && !reference) return inconclusive('the run has no reference answer');
      const question = questionOf(run);
      const answer = reference ?? run.output;
      if (!question || !isText(answer)) return inconclusive(`the run holds no ${question ? 'answer' : 'question'}`);
      const contexts = contextsOf(run, options, 'turn');
      const place = () => atSearch(run, options, 'turn');
      if (contexts.length === 0) return blame(scored(0, threshold, 'nothing was retrieved'), place);
      const verdicts = await ruleOnEach(ask, USEFULNESS, { question, answer }, contexts);
      const ranks = verdicts.flatMap(({ yes }, index) => (yes ? index + 1 : []));
      const value = ranks.length === 0 ? 0 : mean(ranks.map((rank, before) => (before + 1) / rank));
      const share = `${ranks.length} of ${plural(contexts.length, 'context')}`;
      const where = ranks.length > 0 ? `, at rank ${ranks.join(', ')}` : '';
      const saw = `${share} helped towards the ${reference ? 'reference' : 'reply'}${where}`;
      return blame(scored(value, threshold, saw), place);
    },
  });
}
