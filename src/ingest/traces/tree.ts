import { canonical, type Json } from '../../core/json.ts';
import type { Span } from '../../core/span.ts';
import { DIALECTS } from './dialects/index.ts';
import type { Reading } from './reading.ts';

/** A span in its place in the trace. */
export interface Node {
  span: Span;
  reading: Reading;
  /** The dialect that said what kind of span it is. */
  format: string;
  parent: Node | undefined;
  depth: number;
  /** Nanoseconds. Clocks differ, so for ordering a span never starts before its parent. */
  order: bigint;
}

/** Each span once, in start order, with every parent before its children. The order of `spans` makes no difference. */
export function treeOf(spans: readonly Span[]): Node[] {
  const unique = new Map<string, Span>();
  for (const span of spans) {
    const twin = unique.get(span.id);
    if (!twin || isLaterCopy(span, twin)) unique.set(span.id, span);
  }
  const nodes = new Map([...unique.keys()].sort().map((id) => [id, nodeOf(unique.get(id) as Span)]));
  for (const node of nodes.values()) node.parent = nodes.get(node.span.parentId ?? '');

  const placed = new Set<Node>();
  for (const node of nodes.values()) {
    const path = new Set<Node>();
    for (let at: Node | undefined = node; at && !placed.has(at); at = at.parent) {
      path.add(at);
      if (at.parent && path.has(at.parent)) at.parent = undefined;
    }
    for (const each of [...path].reverse()) {
      placed.add(each);
      if (!each.parent) continue;
      each.depth = each.parent.depth + 1;
      if (each.order < each.parent.order) each.order = each.parent.order;
    }
  }
  // Some clocks count whole milliseconds. A tool that starts in the same one as a model call came before it.
  const rank = ({ reading }: Node): number => (reading.kind === 'tool' ? 0 : 1);
  return [...nodes.values()].sort((a, b) => Number(a.order - b.order) || a.depth - b.depth || rank(a) - rank(b));
}

/** A span may be sent while it runs and again when it ends. Between other copies, any fixed choice will do. */
export function isLaterCopy(span: Span, twin: Span): boolean {
  const lead =
    Number(BigInt(span.end ?? 0) - BigInt(twin.end ?? 0)) ||
    Object.keys(span.attributes).length - Object.keys(twin.attributes).length;
  return lead === 0 ? canonical(span as unknown as Json) > canonical(twin as unknown as Json) : lead > 0;
}

function nodeOf(span: Span): Node {
  const reading: Reading = {};
  let format: string | undefined;
  for (const dialect of DIALECTS) {
    const found = dialect.read(span);
    if (!found) continue;
    if (found.kind ?? found.model) format ??= dialect.name;
    fill(reading, found);
  }
  return { span, reading, format: format ?? 'otel', parent: undefined, depth: 0, order: BigInt(span.start ?? 0) };
}

/** Adds what `target` does not yet say. */
export function fill(target: Reading, { model, settings, metadata, ...rest }: Reading): void {
  fillFields(target, rest);
  if (model) target.model = fillFields(target.model ?? {}, model);
  if (settings) target.settings = target.settings ? fillFields({ ...settings }, target.settings, true) : settings;
  if (metadata) target.metadata = { ...metadata, ...target.metadata };
}

function fillFields<T extends object>(target: T, source: T, replace = false): T {
  for (const key in source) {
    if (source[key] !== undefined && key !== '__proto__' && (replace || (target[key] ?? null) === null))
      target[key] = source[key];
  }
  return target;
}

/** For each node, its nearest ancestor that passes `test`. */
export function nearestAbove(nodes: readonly Node[], test: (node: Node) => boolean): Map<Node, Node | undefined> {
  const above = new Map<Node, Node | undefined>();
  for (const node of nodes) above.set(node, node.parent && (test(node.parent) ? node.parent : above.get(node.parent)));
  return above;
}

export function isModel({ reading }: Node): boolean {
  return reading.kind === 'model';
}
