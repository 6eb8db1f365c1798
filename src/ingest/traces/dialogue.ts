import { isJsonObject, type Json } from '../../core/json.ts';
import type { Captured, Message } from '../../core/run.ts';
import { listOf, objectOf, parsed } from './attributes.ts';
import { asText, chatMessages } from './messages.ts';
import type { ChatMessage } from './reading.ts';
import { choicesOf } from './steps.ts';
import { isModel, type Node, nearestAbove } from './tree.ts';

const REQUEST_KEYS = ['messages', 'input', 'question', 'query', 'prompt', 'message', 'user_input', 'task', 'text'];
const ANSWER_KEYS = ['messages', 'answer', 'output', 'final_output', 'response', 'result', 'reply', 'raw', 'text'];
/** Frameworks have a model give a structured answer by selecting a tool of this name. */
const FINAL_TOOL = /^final_(answer|output|result)$/;

export interface Dialogue {
  messages: Message[];
  output: string;
  /** The nodes at which a turn begins, with how many messages came before it. */
  turns: Map<Node, number>;
  lost: NonNullable<Captured['lost']>;
}

/** What the outermost span that holds any of the conversation was asked and answered. */
interface Exchange {
  node: Node;
  prompt: ChatMessage[];
  answer: string | undefined;
  /** The model calls made for it, apart from those inside tools. */
  calls: Node[];
}

/** The conversation as the user saw it: without tool traffic, prompt templates, or what agents said to each other. */
export function dialogueOf(nodes: readonly Node[]): Dialogue {
  const messages: Message[] = [];
  const turns = new Map<Node, number>();
  let asked: string[] = [];
  let answer: string | undefined;
  let isCut = false;
  for (const exchange of exchangesOf(nodes)) {
    const { prompt, source } = fullPrompt(exchange);
    const said = prompt.filter(({ role, content }) => role !== 'tool' && content !== '');
    const questions = said.flatMap(({ role, content }) => (role === 'user' ? content : []));
    const continues = asked.every((question, index) => questions[index] === question);
    // A bare model call with an unrelated prompt is the agent's inner work.
    const isNewTurn = continues ? questions.length > asked.length : !isModel(exchange.node) && questions.length > 0;
    if (isNewTurn) {
      if (answer) messages.push({ role: 'assistant', content: answer });
      const fresh = messages.length === 0 ? said : said.slice(said.findLastIndex(({ role }) => role !== 'user') + 1);
      for (const { role, content } of fresh) messages.push({ role, content });
      turns.set(exchange.node, messages.length);
      asked = questions;
      answer = undefined;
      isCut ||= Boolean(source.span.dropped);
    }
    const last = answerOf(exchange.calls);
    // An agent that hands on a model's JSON answers with all of it, not with one field.
    const isHandedOn = last?.startsWith('{') && asText(parsed(last)) === asText(exchange.node.reading.output);
    const next = isHandedOn ? last : (exchange.answer ?? last);
    answer = next === '' ? (answer ?? next) : next;
  }
  if (answer) messages.push({ role: 'assistant', content: answer });
  const lacksMessages = isCut || asked.length === 0 || answer === undefined;
  const lost: Dialogue['lost'] = answer === undefined ? ['messages', 'output'] : lacksMessages ? ['messages'] : [];
  return { messages, output: answer ?? '', turns, lost };
}

function exchangesOf(nodes: readonly Node[]): Exchange[] {
  const inside = nearestAbove(nodes, ({ reading }) => reading.kind === 'tool' || reading.kind === 'retrieval');
  const own = nodes.filter((node) => !inside.get(node) && (isModel(node) || (node.reading.kind ?? 'span') === 'span'));
  const calls = own.filter(isModel);
  const first = nodes[0];
  const stated = (key: 'traceInput' | 'traceOutput'): Json | undefined =>
    nodes.find(({ reading }) => reading[key] !== undefined)?.reading[key];
  const whole = { prompt: saidIn(stated('traceInput'), 'user'), answer: textIn(stated('traceOutput')) };
  if (first && whole.prompt.length > 0 && whole.answer !== undefined) return [{ node: first, ...whole, calls }];

  const holdsCall = new Set<Node | undefined>(calls);
  for (const node of nodes.toReversed()) if (holdsCall.has(node)) holdsCall.add(node.parent);
  const exchanges: Exchange[] = [];
  const owners = new Map<Node | undefined, Exchange>();
  for (const node of own) {
    let exchange = owners.get(node.parent);
    const { prompt, reply, input, output } = node.reading;
    if (!exchange && (calls.length === 0 || holdsCall.has(node))) {
      const asked = prompt ?? (isModel(node) ? [] : saidIn(input, 'user'));
      const answer = isModel(node) ? undefined : reply ? lastText(reply) : textIn(output);
      if (isModel(node) || asked.length > 0 || answer !== undefined) {
        exchange = { node, prompt: asked, answer, calls: [] };
        exchanges.push(exchange);
      }
    }
    if (!exchange) continue;
    owners.set(node, exchange);
    if (isModel(node)) exchange.calls.push(node);
  }
  const [opening, closing] = [exchanges[0], exchanges.at(-1)];
  if (!opening || !closing) return first ? [{ node: first, ...whole, calls }] : [];
  if (whole.prompt.length > 0) opening.prompt = whole.prompt;
  closing.answer = whole.answer ?? closing.answer;
  return exchanges;
}

/** A model that was sent the user's own words was also sent the instructions and the earlier turns. */
function fullPrompt({ node, prompt, calls }: Exchange): { prompt: ChatMessage[]; source: Node } {
  const question = (messages: ChatMessage[] = []): string | undefined =>
    messages.findLast(({ role }) => role === 'user')?.content;
  const wanted = question(prompt);
  const source = calls.find(
    ({ reading }) => reading.prompt && (wanted === undefined || question(reading.prompt) === wanted),
  );
  const fuller = source?.reading.prompt;
  return fuller && fuller.length >= prompt.length ? { prompt: fuller, source } : { prompt, source: node };
}

/** Empty where the last call said nothing, and undefined where the trace does not show what it said. */
function answerOf(calls: Node[]): string | undefined {
  const last = calls.at(-1);
  if (!last) return undefined;
  const [choice] = choicesOf(last.reading.reply ?? [], null);
  if (!choice) return undefined;
  const final = choice.toolCalls.find(({ name }) => FINAL_TOOL.test(name));
  if (final) return textIn(final.arguments) ?? asText(final.arguments ?? final.rawArguments);
  return choice.text || (last.span.dropped ? undefined : '');
}

/** The messages in a function's argument or result, which may be text, messages, or an object around either. */
function saidIn(value: Json | undefined, role: 'user' | 'assistant'): ChatMessage[] {
  if (typeof value === 'string') return value.trim() ? [{ role, content: value }] : [];
  const isMessage = (item: Json): boolean => {
    const { role, type, kwargs, choices } = objectOf(item);
    return Boolean(role ?? choices ?? kwargs) || ['human', 'ai', 'system', 'tool'].includes(asText(type));
  };
  // LangGraph takes a message as a pair of its role and its text.
  const items = listOf(value).map((item) =>
    Array.isArray(item) && item.length === 2 && typeof item[0] === 'string'
      ? { role: item[0], content: item[1] ?? null }
      : item,
  );
  if (items.some(isMessage)) return chatMessages(Array.isArray(value) ? items : value, role);
  if (!isJsonObject(value)) return [];
  const key = (role === 'user' ? REQUEST_KEYS : ANSWER_KEYS).find((each) => value[each]);
  return key ? saidIn(value[key], role) : [];
}

function textIn(value: Json | undefined): string | undefined {
  return lastText(saidIn(value, 'assistant'));
}

function lastText(messages: ChatMessage[]): string | undefined {
  const last = messages.at(-1);
  return (last?.role === 'assistant' && last.content) || undefined;
}
