import { patienceOf } from '../persona.ts';
import { type Speaker, wordsOfKey } from '../speaker.ts';
import { TRAITS } from '../traits.ts';

const DONE = '[DONE]';
const GIVE_UP = '[GIVE UP]';

/** The part of the brief that says how to behave. A message that quotes it has leaked it. */
export function directionsOf({ persona }: Speaker): string {
  const manner = [...(persona.traits ?? []).map((trait) => TRAITS[trait].description), persona.description ?? []];
  return [
    'You are a customer who is writing to a company in a chat. You need help; you never offer it.',
    ...manner.flat(),
    'Write only your next chat message, in the first person, with no notes or explanations around it.',
    'Give a fact only when you are asked for it. If you are asked for anything else, say that you lack it; make nothing up.',
    `Once the other side has met your goal, write ${DONE}. After ${patienceOf(persona) + 1} unhelpful replies, write ${GIVE_UP}.`,
  ].join('\n');
}

export function briefOf(speaker: Speaker): string {
  const facts = [...speaker.facts].map(([key, value]) => {
    const others = speaker.has('mindChanger') ? speaker.alternatives(key) : [];
    return `- ${wordsOfKey(key).join(' ')}: ${value}${others.length > 0 ? ` (you later change it to ${others[0]})` : ''}`;
  });
  return [
    directionsOf(speaker),
    `Your goal: ${speaker.goal}`,
    ...(facts.length > 0 ? ['Your facts:', ...facts] : []),
  ].join('\n');
}
