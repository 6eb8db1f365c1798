import type { Captured } from '../../core/run.ts';
import { plural, quote } from '../../core/text.ts';
import { isModel, type Node } from './tree.ts';

const MAX_GAPS = 20;

export function isIncomplete(node: Node): boolean {
  return Boolean(node.span.dropped) || (isModel(node) && !hasReply(node));
}

function hasReply({ reading, span }: Node): boolean {
  return Boolean(reading.reply) || (reading.error ?? span.error) !== undefined;
}

/** What the spans can speak for. `callers` are span ids that are known to lie outside them. */
export function capturedOf(nodes: readonly Node[], callers: readonly string[] = []): Captured {
  const calls = nodes.filter(isModel);
  const ran = tally(nodes.flatMap(({ reading, span }) => (reading.kind === 'tool' ? (reading.name ?? span.name) : [])));
  const selected = tally(
    calls.flatMap(({ reading }) => (reading.reply ?? []).flatMap(({ calls = [] }) => calls.map(({ name }) => name))),
  );
  const isRead = calls.length > 0 && !calls.some(isIncomplete);
  const isFramed = nodes.some(({ reading }) => reading.isAgent);
  const couldSelect = selected.size > 0 || isFramed || calls.some(({ reading }) => reading.offersTools);
  const unwrappedTools = [...selected.keys()].filter((name) => !ran.has(name));

  const cut = nodes.filter(({ span }) => span.dropped);
  const pathGaps = [
    ...missingParents(nodes, callers),
    ...[...selected].flatMap(([name, count]) => {
      const spans = ran.get(name) ?? count;
      return spans < count ? `Models selected ${quote(name)} ${count} times, but it has ${plural(spans, 'span')}.` : [];
    }),
  ];
  const gaps = [
    ...pathGaps,
    ...cut.map(
      ({ span }) =>
        `The sender dropped ${plural(span.dropped ?? 0, 'attribute or event', 'attributes or events')} of the span ${quote(span.name)}. Raise its limits, such as OTEL_ATTRIBUTE_COUNT_LIMIT.`,
    ),
  ].slice(0, MAX_GAPS);
  // A dropped attribute may be the one that said what kind of span it is.
  const pathIsWhole = pathGaps.length === 0 && cut.every(({ reading }) => reading.kind ?? reading.isAgent);
  return {
    tools: ran.size > 0 || (isRead && couldSelect),
    models: calls.length > 0 || nodes.some(({ reading }) => reading.model),
    data: false,
    ...(unwrappedTools.length > 0 && { unwrappedTools }),
    ...(gaps.length > 0 && { gaps, ...(pathIsWhole && { pathIsWhole }) }),
  };
}

function missingParents(nodes: readonly Node[], callers: readonly string[]): string[] {
  const orphans = orphansOf(nodes).filter(({ span }) => !callers.includes(span.parentId ?? ''));
  if (orphans.length === 0 || (callers.length === 0 && rootOf(nodes) === orphans[0] && orphans.length === 1)) return [];
  return [`The trace lacks the parent of ${plural(orphans.length, 'span')}, so it may lack other spans too.`];
}

function orphansOf(nodes: readonly Node[]): Node[] {
  // By depth, as a tool that was lifted out of the root's call has no parent here, and lacks none.
  return nodes.filter(({ depth, span }) => depth === 0 && span.parentId !== null);
}

/** The span that holds the whole run, if it came. An agent or a request handler may have a caller that is not traced here. */
export function rootOf(nodes: readonly Node[]): Node | undefined {
  const tops = nodes.filter(({ parent }) => !parent);
  const isEntry = ({ reading, span }: Node): boolean =>
    Boolean(reading.isAgent ?? reading.isEntry) || 'http.route' in span.attributes;
  return tops.find(({ span }) => span.parentId === null) ?? (tops.length === 1 ? tops.find(isEntry) : undefined);
}

function tally(names: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
}
