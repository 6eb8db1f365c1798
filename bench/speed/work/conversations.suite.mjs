import { checks, defineSuite } from 'agent-inquest';

export default defineSuite({
  name: 'conversations',
  concurrency: 16,
  agent: async ({ messages }) => `You said: ${messages.at(-1).content}`,
  cases: Array.from({ length: 200 }, (_, n) => ({
    id: `talk-${n}`,
    turns: ['Hello', `Where is order ${n}?`, 'Thank you'],
  })),
  checks: [checks.contains('Thank you')],
});
