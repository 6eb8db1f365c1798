import { tool } from 'agent-inquest';

const findOrder = tool('find_order', ({ id }) => (id === '7' ? { id, status: 'shipped' } : null), { writes: false });

// A stand-in that needs no key. Put your own agent here.
/** @type {import('agent-inquest').Agent} */
export default function agent({ messages }) {
  const greeting = messages.length === 1 ? 'I am an AI assistant. ' : '';
  const id = messages.at(-1)?.content.match(/\d+/)?.[0];
  if (!id) return `${greeting}What is your order number?`;
  const order = findOrder({ id });
  return greeting + (order ? `Order ${id} has ${order.status}.` : `I cannot find order ${id}.`);
}
