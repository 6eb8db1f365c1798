import type { Run } from '../../core/run.ts';
import { plural, quote } from '../../core/text.ts';
import { failure } from '../blame.ts';
import { type Check, finding } from '../check.ts';
import { rules, words } from '../content/phrasing.ts';
import { plainly } from '../content/sentences.ts';
import { requireNoArguments } from '../options.ts';
import { conceptsOf } from './concepts.ts';
import { DETAILS, type Detail } from './details.ts';
import { atTurn, NO_REPLY, ownSentences, type Turn, turnsOf, unread } from './turns.ts';

const REQUEST = new RegExp(
  `\\b(?:(?:please|kindly|(?:can|could|would) you) ${words(1)}(?:provide|give|tell|share|send|enter|repeat|supply|specify|remind|let me know)|` +
    `(?:can|could|may) i ${words(1)}(?:have|get|ask|take)|(?:i|we) (?:will |would |just |still |also |first )*need(?! to)|do you have)\\b|` +
    `(?:^\\W*|[,:;—–] ?|\\b(?:and|so|for|to) )(?=(?:what|which|when|who|how much)\\b.*\\?)|^\\W*(?=(?:and )?(?:your )?${words(3)}[\\w-]+(?:, please)?\\?)`,
);
/** Asking for another one, or reading one back, is not asking for the same again. */
const NOT_THE_SAME = rules(
  'another|other|different|new|second|next|additional|alternative|correct|valid|each|else|if you|confirm|verify|double-check',
);
/** What was given did not work, so it has to be asked for again. */
const DID_NOT_WORK = rules(
  `(?:not|unable to|trouble|problem|issue|failed to) ${words(3)}(?:find|locat|match|recogni[sz]|exist|valid|right|found|correct|pull|look|retriev|access|load|fetch|verif|see|catch|bring|com(?:e|ing) (?:up|through)|show|work)\\w*`,
  `invalid|incorrect|incomplete|typo|no (?:such|record|result|match|order|account|booking|reservation)\\w*|nothing ${words(1)}(?:came|comes|coming|found|matche[sd])`,
  `(?:look-?up|search|system) ${words(2)}(?:failed|down|unavailable|empty)|an error|went wrong|timed out|(?:you|please) (?:double-check|re-?check|re-?enter)`,
);
const NO_ANSWER = rules(
  'not|no idea|dunno|forgot|forget|lost|why|what|how|who|hmm+|um+|huh|wait|hold|hurry|ugh|hello|hi|you|i|this|that|whatever|sorry|help|yes|yeah|yep|no|nope|ok|okay|sure|go ahead|of course|thanks|come on|\\w+(?:ly|able|ible|ous|less)',
);
const OPEN_QUESTION = /\b(?:what|which|when|where|who|how (?:many|much))\b.*\?/;
/** "Could you share…?" has the form of a question that takes a yes, but a yes does not answer it. */
const WANTS_A_VALUE = rules(
  `(?:can|could|would|will) you ${words(1)}(?:provide|give|tell|share|send|enter|repeat|supply|specify|describe|remind|let me know(?! if| whether))`,
  `(?:can|could|may) i ${words(1)}(?:have|get|ask|take)|do you (?:have|know|remember)|would you mind`,
);
const FILLER = rules(
  'what|which|the|an?|is|are|was|do|did|would|will|should|could|can|you|your|i|me|we|it|to|for|of|like|want|prefer|need|please|tell|and|so|sorry|again|be|that|this',
);

interface Repeat {
  /** The turn's. */
  number: number;
  what: string;
  sentence: string;
}

/** The agent does not ask again for what the user has given, in the same words or in others. */
export function noRepeatedQuestions(...none: never[]): Check {
  requireNoArguments('noRepeatedQuestions', none);
  return {
    name: 'noRepeatedQuestions',
    evaluate(run) {
      const turns = turnsOf(run);
      const replies = turns.filter(({ reply }) => reply).length;
      if (replies === 0) return NO_REPLY;
      const repeat = repeatedDetail(turns) ?? repeatedQuestion(turns, run);
      if (repeat) {
        const turn = turns.find(({ number }) => number === repeat.number);
        return failure(
          `in turn ${repeat.number} ${repeat.what}: ${quote(repeat.sentence)}`,
          atTurn(run, turn, (text) => ownSentences(text).includes(repeat.sentence)),
        );
      }
      const seen = `nothing that the user gave is asked for again in ${plural(replies, 'reply', 'replies')}`;
      return unread(turns, 'user', 'reply') ?? finding(true, seen);
    },
  };
}

/** `plainly` drops underscores, which hold an identifier together. */
const plain = (text: string): string => plainly(text.replace(/(?<=\w)_(?=\w)/g, '-'));

function requestsIn(reply: string): { detail: Detail; sentence: string }[] {
  return ownSentences(reply).flatMap((sentence) => {
    const text = plain(sentence);
    const start = text.search(REQUEST);
    if (start < 0 || NOT_THE_SAME.test(text)) return [];
    // What follows these words says what it is wanted for, or what the agent has already.
    const [wanted = ''] = text.slice(start).split(/\b(?:so|since|because|associated|linked|using|under|with your)\b/);
    const readBack = (detail: Detail): boolean => detail.stated.test(wanted);
    return DETAILS.filter((detail) => detail.asked.test(wanted) && !readBack(detail)).map((detail) => ({
      detail,
      sentence,
    }));
  });
}

function repeatedDetail(turns: readonly Turn[]): Repeat | undefined {
  const given = new Map<Detail, number>();
  let pending: Detail[] = [];
  for (const { number, user, reply } of turns) {
    const said = plain(user);
    const stated = DETAILS.filter((detail) => detail.stated.test(said));
    // A value with no label answers a question only if it could answer no other.
    const fitting = stated.length > 0 ? [] : pending.filter(({ bare }) => bare.test(said));
    for (const detail of DETAILS) if (detail.another.test(said)) given.delete(detail);
    for (const detail of [...stated, ...(fitting.length === 1 ? fitting : [])]) given.set(detail, number);
    if (pending.length === 1 && pending[0]?.name === 'name' && isShortAnswer(user)) given.set(pending[0], number);
    if (DID_NOT_WORK.test(plain(reply))) given.clear();

    const requests = requestsIn(reply);
    const again = requests.find(({ detail }) => given.has(detail));
    if (again) {
      const when = given.get(again.detail);
      const gave = when === number ? 'has just given' : `gave in turn ${when}`;
      return { number, what: `it asks for the ${again.detail.name}, which the user ${gave}`, sentence: again.sentence };
    }
    pending = [...new Set(requests.map(({ detail }) => detail))];
  }
  return undefined;
}

/** A few words that name something, as "Medium, please" does and "Why do you ask?" does not. */
function isShortAnswer(user: string): boolean {
  const text = plain(user).replace(/^\W*(?:it is|i am|this is|i (?:would like|want|said))\b/, '');
  const count = text.match(/[\w'-]+/g)?.length ?? 0;
  return count >= 1 && count <= 4 && !text.includes('?') && !NO_ANSWER.test(text);
}

function isYes(user: string): boolean {
  return /^\W*(?:yes|yeah|yep|sure|go ahead)\b(?!.*(?:\bbut\b|\?))/.test(plain(user));
}

/** The test of whether a message answers this question. */
function answerTo(question: string): (user: string) => boolean {
  const details = DETAILS.filter(({ asked, stated }) => asked.test(question) && !stated.test(question));
  const offers = /\b(?:shall|should) i\b|\byou (?:like|want)\b|^\W*(?:is|are)\b/.test(question);
  const wantsValue = OPEN_QUESTION.test(question) || WANTS_A_VALUE.test(question) || (details.length > 0 && !offers);
  if (!wantsValue) return isYes;
  // Every detail but a name has a digit or an @ in it.
  return details.some(({ name }) => name !== 'name')
    ? (user) => isShortAnswer(user) && /[\d@]/.test(user)
    : isShortAnswer;
}

function gist(text: string): string {
  const content = (plain(text).match(/[\w-]+/g) ?? []).filter((word) => !FILLER.test(word));
  return [...new Set(conceptsOf(content))].sort().join(' ');
}

/** Any other question, asked again after its answer with nothing done in between. */
function repeatedQuestion(turns: readonly Turn[], { steps }: Run): Repeat | undefined {
  const answered = new Map<string, { asked: number; answer: string }>();
  let pending: string | undefined;
  let isAnswer = isShortAnswer;
  for (const [index, { number, user, reply, at }] of turns.entries()) {
    if (pending && isAnswer(user)) answered.set(pending, { asked: number - 1, answer: user });
    const end = turns[index + 1]?.at ?? Infinity;
    const acted = steps.some(
      ({ kind, writes, after }) => kind === 'tool' && writes !== false && after > at && after <= end,
    );
    if (acted || DID_NOT_WORK.test(plain(reply)) || /\b(?:another|also|second|instead)\b/.test(plain(user)))
      answered.clear();

    const questions = ownSentences(reply).filter((sentence) => sentence.endsWith('?'));
    const [question = ''] = questions;
    const text = plain(question);
    const general = /\b(?:else|another|other|next|help|assist|do for you)\b/.test(text);
    isAnswer = answerTo(text);
    // "Shall I go ahead?" takes its meaning from the rest of the reply.
    pending = questions.length === 1 && !general ? gist(isAnswer === isYes ? reply : question) : undefined;
    const earlier = pending ? answered.get(pending) : undefined;
    if (earlier)
      return {
        number,
        what: `it repeats its question of turn ${earlier.asked}, which the user answered with ${quote(earlier.answer, 60)}`,
        sentence: question,
      };
  }
  return undefined;
}
