// The work of conversations.suite.mjs, for @langwatch/scenario.
import scenario, { AgentRole } from '@langwatch/scenario';

const agent = { role: AgentRole.AGENT, call: async ({ messages }) => `You said: ${messages.at(-1).content}` };
// A script needs someone in the user's role, though it gives all of that one's lines.
const user = { role: AgentRole.USER, call: () => Promise.reject(new Error('The script has no more lines.')) };

const check = (state) => {
  if (!state.lastMessage().content.includes('Thank you')) throw new Error('The last reply is wrong.');
};
const talk = (n) =>
  scenario.run({
    name: `talk-${n}`,
    description: 'A customer asks for an order.',
    agents: [agent, user],
    script: [
      ...['Hello', `Where is order ${n}?`, 'Thank you'].flatMap((text) => [scenario.user(text), scenario.agent()]),
      check,
      scenario.succeed(),
    ],
  });

let [next, pass] = [0, 0];
const slot = async () => {
  while (next < 200) if ((await talk(next++)).success) pass++;
};
await Promise.all(Array.from({ length: 16 }, slot));
console.log(JSON.stringify({ counts: { pass } }));
// It leaves a five-minute timer running, which is no part of the work.
process.exit(0);
