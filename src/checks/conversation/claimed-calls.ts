import { isJsonObject, type Json } from '../../core/json.ts';
import { type Call, namesHandOver, wordsOfName } from './calls.ts';
import { type Claim, isVague } from './claims.ts';
import { conceptsOf, isAction, isBringing, isBroadAction, isLooking, isThing } from './concepts.ts';

const PLAIN_WORDS = new Set(['to', 'by', 'for', 'issue', 'process', 'make', 'do', 'run', 'execute', 'request', 'tool']);

export function onlyReads({ kind, name }: Call): boolean {
  return kind === 'retrieval' || conceptsOf(wordsOfName(name)).some(isLooking);
}

/** The calls that a claim speaks of: those of the tool whose name fits its words best. */
export function callsBehind(claim: Claim, calls: readonly Call[]): Call[] {
  if (isVague(claim)) {
    const acts = calls.filter((call) => call.kind === 'tool' && call.writes !== false && !onlyReads(call));
    const latest = acts.filter(({ after }) => after === acts.at(-1)?.after);
    const names = new Set(latest.map(({ name }) => name));
    return calls.filter(({ name }) => names.has(name));
  }
  // A long run calls a few tools many times.
  const fits = new Map<string, number>();
  const toolOf = ({ kind, name }: Call): string => `${kind} ${name}`;
  for (const call of calls) if (!fits.has(toolOf(call))) fits.set(toolOf(call), closeness(claim, call));
  const best = Math.max(1, ...fits.values());
  return calls.filter((call) => fits.get(toolOf(call)) === best);
}

/** 0 where the claim is about something else. The verb counts for more than a noun. */
function closeness(claim: Claim, call: Call): number {
  if (call.kind === 'handoff' || namesHandOver(call.name)) return claim.handsOver ? 9 : 0;
  if (
    claim.handsOver &&
    /^(?:transferred|passed|sent|forwarded)$/.test(claim.verb ?? '') &&
    !claim.topic.includes('money')
  )
    return 0;
  const named = [...new Set(conceptsOf(wordsOfName(call.name).filter((word) => !PLAIN_WORDS.has(word))))];
  const verbs = claim.verb ? conceptsOf([claim.verb]) : [];
  const topic = conceptsOf(claim.topic);
  const nouns = named.filter((concept) => !isBroadAction(concept) && !isLooking(concept));
  const shared = nouns.filter((concept) => topic.includes(concept)).length;
  if (onlyReads(call)) return verbs.some(isLooking) && shared > 0 ? 2 + shared : 0;

  // What the tool does: `cancel` in cancel_booking, `refund` in create_refund.
  const deed = named.find((concept) => !isBringing(concept) && (isAction(concept) || isBroadAction(concept)));
  if (verbs.some((verb) => named.includes(verb) && (verb === deed || !isAction(verb)))) {
    const aboutOther =
      shared === 0 && nouns.length > 0 && topic.some((concept) => isThing(concept) || isAction(concept));
    return verbs.some(isBroadAction) && aboutOther ? 0 : 2 + shared;
  }
  if (claim.verb && !verbs.some(isBringing)) return 0;
  // "I sent a refund confirmation" is about the message.
  if (claim.verb && topic.some((concept) => ['email', 'ticket'].includes(concept) && !named.includes(concept)))
    return 0;
  return (deed ? topic.includes(deed) : shared > 0) ? 1 + shared / 10 : 0;
}

/** Every later claim is held against each call. */
const identifiers = new WeakMap<Call, string[]>();

/** The values that say what a call was made for, such as an order's number. */
export function identifiersOf(call: Call): string[] {
  const found = identifiers.get(call) ?? identifiersIn(call.input);
  identifiers.set(call, found);
  return found;
}

function identifiersIn(input: Json | undefined): string[] {
  const values: (Json | undefined)[] = isJsonObject(input)
    ? Object.entries(input)
        .filter(([key]) =>
          /^(?:id|number|ref|reference|order|invoice|to|payee|recipient)$/.test(wordsOfName(key).at(-1) ?? ''),
        )
        .map(([, value]) => value)
    : [[input].flat()[0]];
  return values
    .filter((value) => typeof value === 'string' || typeof value === 'number')
    .map((value) => String(value).toLowerCase().replaceAll('_', '-'));
}
