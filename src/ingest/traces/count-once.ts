import { fill, isModel, type Node, nearestAbove } from './tree.ts';

/** Frameworks and client libraries each report the same work. This leaves one span to speak for each call. */
export function countOnce(nodes: readonly Node[]): void {
  unmaskFrames(nodes);
  mergeNestedTools(nodes);
  liftOutOfCalls(nodes);
  mergeNestedCalls(nodes);
  mergeTwinCalls(nodes);
  // What is left of a figure on an agent's span is the only record of its calls.
  const measured = new Set<Node | undefined>();
  for (const node of nodes.toReversed()) {
    const { reading } = node;
    if (measured.has(node) || (!isModel(node) && !reading.model?.usage)) reading.model = undefined;
    if (measured.has(node) || reading.model?.usage) measured.add(node.parent);
  }
}

/** Langfuse may mark a whole request as a generation. With no model or tokens of its own, it only holds the calls. */
function unmaskFrames(nodes: readonly Node[]): void {
  const above = nearestAbove(nodes, isModel);
  for (const call of nodes.filter(isModel)) {
    const { reading } = above.get(call) ?? {};
    const { requested, answered, usage } = reading?.model ?? {};
    if (reading && !requested && !answered && !usage && reading.input !== undefined)
      Object.assign(reading, { kind: 'span', model: undefined, prompt: undefined, reply: undefined });
  }
}

function mergeNestedTools(nodes: readonly Node[]): void {
  for (const { reading, parent } of nodes.toReversed()) {
    if (reading.kind !== 'tool' || parent?.reading.kind !== 'tool' || !reading.name) continue;
    const { name, callId = reading.callId, input = reading.input } = parent.reading;
    // A tool may really call itself, but then with other arguments.
    const isSame = reading.callId
      ? callId === reading.callId
      : JSON.stringify(input) === JSON.stringify(reading.input ?? input);
    if (name !== reading.name || !isSame) continue;
    fill(parent.reading, reading);
    Object.assign(reading, { kind: 'span', name: undefined });
  }
}

/** Google's ADK keeps a call's span open while the tools and agents that it selected run. Their tokens are their own. */
function liftOutOfCalls(nodes: readonly Node[]): void {
  const outermost = new Map<Node | undefined, Node | undefined>();
  for (const node of nodes) {
    const call = outermost.get(node.parent);
    const { kind, isAgent } = node.reading;
    if (call && !isModel(node) && (kind === 'tool' || kind === 'handoff' || isAgent)) node.parent = call.parent;
    else outermost.set(node, call ?? (isModel(node) ? node : undefined));
  }
}

function mergeNestedCalls(nodes: readonly Node[]): void {
  const above = nearestAbove(nodes, isModel);
  const inner = new Map<Node, Node[]>();
  const measuredBelow = new Set<Node | undefined>();
  for (const node of nodes.filter(isModel).reverse()) {
    const outer = above.get(node);
    if (!outer) continue;
    inner.get(outer)?.push(node) ?? inner.set(outer, [node]);
    if (node.reading.model?.usage || measuredBelow.has(node)) measuredBelow.add(outer);
  }
  for (const outer of nodes) {
    const calls = inner.get(outer);
    if (!calls) continue;
    const [last] = calls as [Node];
    if (calls.length > 1 && outer.reading.model?.usage && !measuredBelow.has(outer)) {
      for (const call of calls) demote(call);
      continue;
    }
    // Of several, the last gave the answer, but the outer figures are not its alone.
    const { prompt, reply, finish, settings, offersTools, model } = outer.reading;
    fill(last.reading, { prompt, reply, finish, settings, offersTools, ...(calls.length === 1 && { model }) });
    demote(outer);
  }
}

/** Two instrumentations that do not know of each other report one response side by side. */
function mergeTwinCalls(nodes: readonly Node[]): void {
  const byResponse = new Map<string, Node>();
  for (const node of nodes.filter(isModel)) {
    const { responseId } = node.reading;
    if (!responseId) continue;
    const twin = byResponse.get(responseId);
    if (twin && twin.span.scope !== node.span.scope && node.order < BigInt(twin.span.end ?? 0)) {
      fill(twin.reading, node.reading);
      demote(node);
    } else byResponse.set(responseId, node);
  }
}

function demote({ reading }: Node): void {
  Object.assign(reading, {
    kind: 'span',
    model: undefined,
    prompt: undefined,
    reply: undefined,
    input: undefined,
    output: undefined,
  });
}
