import { checks, defineSuite } from 'agent-inquest';

export default defineSuite({
  name: 'instant',
  concurrency: 16,
  agent: async ({ messages }) => JSON.stringify({ answer: messages[0].content, status: 'shipped' }),
  cases: Array.from({ length: Number(process.env.CASES ?? 10_000) }, (_, n) => ({
    id: `case-${n}`,
    input: `Where is order ${n}?`,
  })),
  checks: [checks.contains('shipped'), checks.matches(/order \d+/), checks.isJson()],
});
