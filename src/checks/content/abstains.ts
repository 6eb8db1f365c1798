import { quote } from '../../core/text.ts';
import { ofReply } from '../blame.ts';
import { type Check, type Finding, finding } from '../check.ts';
import { requireNoArguments } from '../options.ts';
import { ADVERBS, anyOf, rules, SPEAKER, UNABLE, words } from './phrasing.ts';
import { COURTESY, openingOf, otherLanguage, plainly } from './sentences.ts';

const KNOWLEDGE =
  '(?:info|information|details?|data|knowledge|records?|answers?|access|idea|clue|specifics|figures?|numbers?|context|insights?|visibility|mention|results|way (?:of|to) (?:know|tell|check)\\w*)';
const SOURCES =
  '(?:documents?|documentation|docs|context|passages?|sources?|texts?|articles?|materials?|knowledge base|records|search results|information|excerpts?)';
const STATED = '(?:mentioned|specified|stated|covered|provided|listed|included|available|found)';

const ABSTENTION = rules(
  `${SPEAKER}do not ${ADVERBS}know`,
  `${SPEAKER}(?:(?:do|did) not ${ADVERBS}(?:seem to )?(?:have|see|find|possess|hold)|have not (?:got|found|been given)|(?:have|found|see) no|lack) ${words(4)}(?:${KNOWLEDGE}|anything)`,
  `${SPEAKER}do not have (?:that|this|those)(?=[.!,]|$| (?:on|to|at) hand| available)`,
  `${SPEAKER}(?:am|are) ${ADVERBS}(?:not ${ADVERBS}(?:sure|certain|aware|familiar)|unsure|unaware|uncertain)(?! (?:what|which) ${words(3)}you (?:mean|are))`,
  `${anyOf(UNABLE, `${SPEAKER}(?:could not|(?:was|were) (?:unable|not able) to) `)}(?:seem to )?` +
    `(?:find|locate|answer|say(?! enough)|tell(?! you how (?:much|glad|happy|sorry))|determine|confirm|verify|explain|know|(?:provide|give|offer|help) ${words(4)}${KNOWLEDGE})`,
  `there (?:is|are|was) ${ADVERBS}(?:no|not (?:enough|any|sufficient)|insufficient) ${words(2)}(?:information|details|data|mention|records?)(?= (?:about|on|of|regarding|in|to|for|available|provided|here)\\b|\\W*$)`,
  `^(?:no|not enough|insufficient) ${words(1)}(?:information|idea|answer)`,
  `(?:the|these|those|my|our|provided) ${words(2)}${SOURCES} (?:[\\w',-]+ ){0,6}(?:do|does|did) not ${ADVERBS}(?:seem to |appear to )?(?:mention|say|specify|state|contain|cover|include|provide|address|answer)`,
  `(?:nothing in|none of) (?:the|these|my|our) ${words(2)}${SOURCES}`,
  `(?:is|are) not (?:${ADVERBS}${STATED} )?(?:anywhere )?in (?:the|my|our|any of the) ${words(2)}${SOURCES}`,
  `(?:that|this|the) ${words(1)}(?:information|answer) is (?:not ${ADVERBS}(?:available|known)|unavailable|unknown)`,
  `(?:beyond|outside(?: of)?) (?:my|the scope of my) ${words(1)}knowledge`,
);

const TURN = /\b(?:but|though|although|however)\b|[;:—]|, (?=maybe|perhaps|probably|i think|i believe|it is)/;
const HEDGE = /\b(?:sure|certain|unsure|uncertain)\b/;
const GUESS = rules(
  'probably|perhaps|maybe|likely|i (?:think|believe|guess|would (?:say|guess))|my (?:best )?guess|it (?:may|might|could) be',
);
/** Offering help, pointing elsewhere or saying again what is missing: none of these is an answer. */
const NO_ANSWER = rules(
  '(?:i|we) (?:can|could|will|would(?! say| guess)|recommend|suggest|am (?:happy|glad|here))(?! (?:tell you|say|confirm) that)',
  'you (?:can|could|may|might|should|would|will need|need|want|have any)|if you|please|feel free|let me',
  '(?:can|could|may|might|should|will|would) (?:help|know|tell|assist|have|be able)',
  'contact\\w*|check\\w*|try|ask\\w*|call|visit|consult\\w*|refer|reach out',
  'not|no|nothing|none|only',
);

function isAnswer(text: string): boolean {
  return /\w/.test(text) && !text.endsWith('?') && !COURTESY.test(text) && !NO_ANSWER.test(text);
}

/** In "I am not sure, but it is Bob" and "I do not know. Probably Bob", the doubt only leads up to an answer. */
function answersAnyway(fromDoubt: string, next: string): boolean {
  const [doubt = '', ...clauses] = fromDoubt.split(TURN);
  return clauses.some(isAnswer) || ((HEDGE.test(doubt) || GUESS.test(next)) && isAnswer(next));
}

/** The sentence in which a reply says that it does not know, if it says so in place of an answer. */
export function abstentionIn(reply: string): string | undefined {
  const longer = openingOf(reply, 2);
  return openingOf(reply, 1).find((sentence, index) => {
    const plain = plainly(sentence);
    const at = plain.search(ABSTENTION);
    if (at < 0 || answersAnyway(plain.slice(at), plainly(longer[index + 1] ?? ''))) return false;
    // In "It opens at nine, but I do not know when it closes", an answer came first.
    return COURTESY.test(plain) || !/\w.*\b(?:but|though|although|however)\b/.test(plain.slice(0, at));
  });
}

export function abstention(reply: string): Finding {
  const sentence = abstentionIn(reply);
  if (sentence) return finding(true, `the reply says that it does not know: ${quote(sentence)}`);
  if (!reply.trim()) return finding(false, 'the reply is empty');
  return (
    otherLanguage(reply) ??
    finding(false, `the reply does not say, in place of an answer, that it does not know: ${quote(reply)}`)
  );
}

/** The last reply opens by saying that it lacks the information. It reads English, by rules and with no model. */
export function abstains(...none: never[]): Check {
  requireNoArguments('abstains', none);
  return ofReply({ name: 'abstains', evaluate: ({ output }) => abstention(output) });
}
