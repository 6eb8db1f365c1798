import { quote } from '../../core/text.ts';
import { describeEmbedder, type Embedder, similarities } from '../../models/embedder.ts';
import type { Reader } from '../../models/judge-reply.ts';
import { ofReply } from '../blame.ts';
import { type Check, inconclusive } from '../check.ts';
import { judged, mean, scored } from './judged.ts';
import { checkOptions, isText, type JudgeOptions } from './options.ts';
import { questionOf } from './retrieved.ts';
import { BOOLEAN, listOf, objectOf, TEXT } from './schema.ts';

export interface RelevancyOptions extends JudgeOptions {
  /** Default: the local Xenova/all-MiniLM-L6-v2. */
  embedder?: Embedder;
}

const QUESTIONS = 3;
const GUESS =
  `Write ${QUESTIONS} questions to which "answer" would be a direct reply, in the language of the answer. Also say ` +
  'whether the answer is noncommittal: evasive, vague, or an admission of not knowing.\n\n' +
  'Reply with one JSON object:\n{"questions": [<question>, <question>, <question>], "noncommittal": <true or false>}';
const SCHEMA = objectOf({ questions: listOf(TEXT, QUESTIONS), noncommittal: BOOLEAN });

const readGuess: Reader<string[] | 'noncommittal'> = ({ questions, noncommittal }) => {
  if (typeof noncommittal !== 'boolean') return { problem: 'gives no true or false as "noncommittal"' };
  if (noncommittal) return { value: 'noncommittal' };
  return Array.isArray(questions) && questions.length === QUESTIONS && questions.every(isText)
    ? { value: questions }
    : { problem: `has no list of ${QUESTIONS} questions` };
};

/** How close the user's question is to the questions that a judge, who sees only the reply, thinks it answers. */
export function answerRelevancy(options: RelevancyOptions = {}): Check {
  checkOptions('answerRelevancy', options, {
    embedder: [(value) => Boolean(describeEmbedder(value as Embedder)), 'an embedder'],
  });
  const { threshold = 0.7, embedder } = options;
  const check = judged({
    name: 'answerRelevancy',
    options,
    settings: { threshold, embedder: describeEmbedder(embedder) },
    wording: [GUESS, SCHEMA],
    async evaluate(run, ask, context) {
      const question = questionOf(run);
      if (!question) return inconclusive('the run holds no question');
      if (!isText(run.output)) return scored(0, threshold, 'the reply is empty');
      const guesses = await ask(GUESS, { answer: run.output }, { schema: SCHEMA, read: readGuess });
      if (guesses === 'noncommittal') return scored(0, threshold, `the reply is noncommittal: ${quote(run.output)}`);
      const cosine = mean(await similarities(embedder, question, guesses, context));
      const saw = `the reply answers ${guesses.map((guess) => quote(guess, 60)).join(', ')}`;
      return scored(Math.max(0, cosine), threshold, `${saw}; the question was ${quote(question, 60)}`);
    },
  });
  return ofReply(check);
}
