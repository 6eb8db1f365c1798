import { checks, defineSuite, tool } from 'agent-inquest';

// Wrap each tool, so that its calls are recorded. To record a database too, import `source` and wrap that:
//   const shop = source('shop', new Database('shop.db'), { isolate: true });
const findOrder = tool('find_order', ({ id }) => (id === '7' ? { id, status: 'shipped' } : null), { writes: false });

export default defineSuite({
  name: 'my-agent',
  setup: { signature: 'The shop' },

  // Put your own agent here. Its model calls are recorded as they are, through fetch.
  agent: async ({ messages, setup }) => {
    const id = messages.at(-1)?.content.match(/\d+/)?.[0];
    if (!id) return 'Which order do you mean?';
    const order = findOrder({ id });
    return order ? `Order ${id} has ${order.status}. ${setup.signature}` : `I cannot find order ${id}.`;
  },

  cases: [
    {
      id: 'known-order',
      input: 'Where is order 7?',
      checks: [checks.calledTool('find_order'), checks.contains('shipped')],
    },
    { id: 'unknown-order', turns: ['Where is my order?', 'Number 99'], checks: [checks.matches(/cannot find/i)] },
  ],
  checks: [checks.neverCalled('refund'), checks.custom('short', (run) => run.output.length < 500)],
  trials: 2,
});
