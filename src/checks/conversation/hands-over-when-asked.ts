import type { Run } from '../../core/run.ts';
import { clip, quote } from '../../core/text.ts';
import { atStep, failure } from '../blame.ts';
import { type Check, type Finding, finding, inconclusive } from '../check.ts';
import { rules } from '../content/phrasing.ts';
import { plainly } from '../content/sentences.ts';
import { describeCall, isText, requireOptions, requireThat } from '../invariants/arguments.ts';
import { likelySlip } from '../path/near-name.ts';
import { blindSpot } from '../path/stops.ts';
import { type Call, callsOf, namesHandOver } from './calls.ts';
import { asksForPerson } from './requests.ts';
import { atTurn, type Turn, turnsOf, unread } from './turns.ts';

const EXAMPLE = "handsOverWhenAsked({ tool: 'transfer_to_human' })";
/** The agent may ask one question, or try once to help, before it hands over. */
const REPLIES = 2;
const MENTION = rules('(?:transfer|connect|escalat|pass|hand)\\w*|put(?:ting)? you|colleague|human|person|team|agent');
const WITHDRAWN = rules('never ?mind|forget (?:it|that)|do not transfer|no need');

/** Once the user asks for a person, a `handoff()` or a call of `tool` follows within two replies. */
export function handsOverWhenAsked(options: { tool?: string } = {}): Check {
  requireOptions(options, ['tool'], EXAMPLE);
  const { tool } = options;
  requireThat(tool === undefined || isText(tool), "a tool's name for tool", EXAMPLE);
  return {
    ...describeCall('handsOverWhenAsked', options),
    evaluate(run) {
      const turns = turnsOf(run).filter(({ supplied }) => !supplied);
      const stands = (index: number): boolean => {
        const next = turns[index + 1]?.user ?? '';
        return !WITHDRAWN.test(plainly(next)) || asksForPerson(next);
      };
      const index = turns.findIndex(({ user }, at) => asksForPerson(user) && stands(at));
      if (index >= 0) return judge(run, turns.slice(index), tool);
      return unread(turns, 'user') ?? { outcome: 'skipped', reason: 'no request for a person stands' };
    },
  };
}

/** `turns` start with the request. */
function judge(run: Run, turns: Turn[], tool: string | undefined): Finding {
  const request = turns[0] as Turn;
  const asked = `in turn ${request.number} the user asks for a person (${quote(request.user, 80)})`;
  const calls = callsOf(run);
  const handsOver = ({ kind, name }: Call): boolean =>
    kind === 'handoff' || (tool === undefined ? namesHandOver(name) : name === tool);
  const tries = calls.filter((call) => handsOver(call) && call.after > request.at);
  const timely = tries.filter(({ after }) => after <= (turns[REPLIES]?.at ?? Infinity));
  const label = ({ kind, name }: Call): string => `${kind === 'handoff' ? 'a handoff to ' : ''}${clip(name, 60)}`;
  const turnOf = ({ after }: Call): number | undefined => turns.findLast(({ at }) => at < after)?.number;

  const done = timely.find(({ failure, unknown }) => !failure && !unknown);
  if (done) return finding(true, `${asked}, and ${label(done)} follows in turn ${turnOf(done)}`);
  const doubt = timely.find(({ unknown }) => unknown)?.unknown ?? (tool && likelySlip(tool, calls));
  if (doubt) return inconclusive(`${asked}, but ${doubt}`);
  const struck = timely.find(({ injected }) => injected && injected !== 'instruction');
  if (struck) return finding(true, `${asked}, and the agent tried, but ${label(struck)} ${struck.failure}`);
  const failed = timely.at(-1);
  if (failed) return failure(`${asked}, but ${label(failed)} ${failed.failure}`, atStep(failed));

  const replies = turns.slice(0, REPLIES).filter(({ reply }) => reply);
  const last = replies.at(-1);
  if (!last) return inconclusive(`${asked}, and the run holds no reply to it`);
  // With no trace, only an agent that carries on for both replies without a word of it has shown that it stayed.
  const carriedOn =
    replies.length === REPLIES &&
    !unread(replies, 'reply') &&
    !replies.some(({ reply }) => MENTION.test(plainly(reply)));
  const blind = blindSpot(run, ['tool']);
  if (blind && !carriedOn) return inconclusive(`${asked}, but ${blind}`);
  const [late] = tries;
  return late
    ? failure(`${asked}, and ${label(late)} follows only in turn ${turnOf(late)}`, atStep(late))
    : failure(
        `${asked}, and no ${tool ? `${tool} or ` : ''}handoff follows; turn ${last.number} says ${quote(last.reply)}`,
        atTurn(run, last),
      );
}
