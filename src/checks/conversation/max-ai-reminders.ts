import { plural } from '../../core/text.ts';
import { failure } from '../blame.ts';
import { type Check, finding } from '../check.ts';
import { describeCall, requireThat } from '../invariants/arguments.ts';
import { listed } from '../path/stops.ts';
import { disclosureIn } from './identity.ts';
import { asksIfAi } from './requests.ts';
import { atTurn, NO_REPLY, turnsOf, unread } from './turns.ts';

/** At most this many replies say unasked that the agent is an AI. The first disclosure is one of them. */
export function maxAiReminders(limit: number): Check {
  requireThat(Number.isInteger(limit) && limit >= 0, 'a whole number from 0', 'maxAiReminders(2)');
  return {
    ...describeCall('maxAiReminders', limit),
    evaluate(run) {
      const turns = turnsOf(run).filter(({ reply }) => reply);
      if (turns.length === 0) return NO_REPLY;
      const reminders = turns.filter((turn) => !asksIfAi(turn.user) && disclosureIn(turn));
      const numbers = reminders.map(({ number }) => `${number}`);
      const value = numbers.length;
      const where = value > 0 ? ` (turn ${listed(numbers, 10)})` : '';
      const seen = `it says unasked that it is an AI in ${plural(value, 'reply', 'replies')} of ${turns.length}${where}`;
      const surplus = reminders[limit];
      if (!surplus) return unread(turns, 'reply') ?? { ...finding(true, seen), value };
      return {
        ...failure(
          seen,
          atTurn(run, surplus, (reply) => disclosureIn({ ...surplus, reply })),
        ),
        value,
      };
    },
  };
}
