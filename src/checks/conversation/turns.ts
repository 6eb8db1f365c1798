import type { Run } from '../../core/run.ts';
import { atMessage, type Place } from '../blame.ts';
import { type Finding, inconclusive } from '../check.ts';
import { otherLanguage, sentencesOf } from '../content/sentences.ts';

/** One message of the user, and all that the agent said before the next. */
export interface Turn {
  /** Counted from 1. What the agent says before the user has spoken is turn 0. */
  number: number;
  user: string;
  /** The index of the user's message. */
  at: number;
  /** The agent's messages, each with its index. */
  parts: { text: string; at: number }[];
  reply: string;
  /** It belongs to a history that the case supplied, so the agent had no part in it. */
  supplied: boolean;
}

export const NO_REPLY = inconclusive('the run holds no reply');

export function turnsOf({ messages, output, harness }: Run): Turn[] {
  const given = harness?.given ?? 0;
  const answered = messages.some(({ role }) => role === 'assistant');
  const all = answered ? messages : [...messages, { role: 'assistant', content: output }];
  let turn: Turn = { number: 0, user: '', at: -1, parts: [], reply: '', supplied: false };
  const turns = [turn];
  for (const [at, { role, content }] of all.entries()) {
    if (role === 'user') {
      turn = { number: turn.number + 1, user: content, at, parts: [], reply: '', supplied: at < given - 1 };
      turns.push(turn);
    } else if (role === 'assistant' && content.trim() && at >= given) {
      turn.parts.push({ text: content, at });
      turn.reply += turn.reply ? `\n${content}` : content;
    }
  }
  return turns.filter(({ number, reply }) => number > 0 || reply);
}

/** The agent's message in this turn that `holds` the fault, or else the one with which its reply begins. */
export function atTurn(run: Run, turn: Turn | undefined, holds?: (text: string) => unknown): Place | undefined {
  return atMessage(run, (turn?.parts.find(({ text }) => holds?.(text)) ?? turn?.parts[0])?.at);
}

/** Finding nothing proves nothing in a language that the rules cannot read. */
export function unread(turns: readonly Turn[], ...sides: ('user' | 'reply')[]): Finding | undefined {
  const turn = turns.find((candidate) => sides.some((side) => otherLanguage(candidate[side])));
  return (
    turn && inconclusive(`turn ${turn.number} does not look like English, the only language that this check reads`)
  );
}

/** The speaker's own sentences: without thinking, code and quotations. */
export function ownSentences(text: string): string[] {
  const said = text.replace(/^\s*<think>.*?<\/think>/s, '').trim();
  // In JSON, and in a message that is one quotation, the quoted words are the speaker's own.
  if (/^[{[]\s*["{]|^"[^"]*"$/.test(said)) return sentencesOf(said.replace(/"|\\n/g, '\n'));
  return sentencesOf(said.replace(/```.*?(?:```|$)|"[^"\n]*"|“[^”\n]*”|(?<=^|\n)>[^\n]*/gs, '…'));
}
