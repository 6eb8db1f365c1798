import { type JsonObject, setKey } from '../../core/json.ts';
import type { Ending } from '../../core/run.ts';
import type { Score } from '../../core/score.ts';
import type { Span } from '../../core/span.ts';
import { importedRun, type ScoredRun, setupOf } from '../dialect.ts';
import { carriedScores } from '../langfuse/scores.ts';
import { textAt } from './attributes.ts';
import { capturedOf, rootOf } from './captured.ts';
import { DIALECTS } from './dialects/index.ts';
import { restoreSent } from './dialects/inquest.ts';
import { dialogueOf } from './dialogue.ts';
import { errorOf, nodesOf, stepsOf } from './steps.ts';
import { isModel, type Node } from './tree.ts';

/** What LangChain adds to the metadata of each step. */
const BOOKKEEPING = /^(ls_|langgraph_|checkpoint_ns$)/;

/** The run that one trace's spans describe, whatever order they came in and however often. */
export function traceToRun(spans: readonly Span[]): ScoredRun {
  const nodes = nodesOf(spans);
  const root = rootOf(nodes);
  const outermostFirst = [...(root ? [root] : []), ...nodes.toSorted((a, b) => a.depth - b.depth)];
  const stated = (key: 'conversation' | 'runName' | 'version' | 'environment'): string | undefined =>
    outermostFirst.find(({ reading }) => reading[key])?.reading[key];

  const { start, end } = extentOf(nodes);
  const steps = stepsOf(nodes, start ?? 0n);
  const { messages, output, turns, lost } = dialogueOf(nodes);
  let [after = 0] = turns.values();
  for (const step of steps) step.after = after = turns.get(nodes[step.id] as Node) ?? after;

  const [top] = outermostFirst;
  const [conversation, version, environment] = [stated('conversation'), stated('version'), stated('environment')];
  const name = stated('runName') ?? top?.span.name;
  const subjects = [...new Set(nodes.flatMap(({ reading }) => reading.user || []))];
  const call = nodes.find(isModel)?.reading;
  const service = top && textAt(top.span.resource, 'service.name');
  const metadata = {
    // A trace may have a name of its own, and monitors still pick it by its service.
    ...(service && service !== name && !service.startsWith('unknown_service') && { service }),
    ...(top && metadataOf(top, outermostFirst)),
    ...(environment && { environment }),
  };
  const run = importedRun({
    ...(name && { name }),
    ...(conversation && { conversation }),
    ...(subjects.length > 0 && { subjects }),
    startedAt: start === undefined ? null : new Date(Number(start / 1_000_000n)).toISOString(),
    durationMs: start === undefined || end === undefined || end < start ? null : Number(end - start) / 1e6,
    code: version ? { version } : null,
    setup: call ? setupFrom({ ...call.settings, model: call.model?.requested }) : {},
    messages,
    output,
    steps,
    captured: { ...capturedOf(nodes), ...(lost.length > 0 && { lost }) },
    ending: endingOf(root),
    ...(Object.keys(metadata).length > 0 && { metadata }),
  });
  if (root)
    restoreSent(
      run,
      root.span.attributes,
      nodes.map(({ span }) => span.attributes),
    );
  return { run, scores: scoresOf(nodes, spans) };
}

function extentOf(nodes: readonly Node[]): { start?: bigint; end?: bigint } {
  let start: bigint | undefined;
  let end: bigint | undefined;
  for (const { span } of nodes) {
    if (span.start !== null && (start === undefined || BigInt(span.start) < start)) start = BigInt(span.start);
    if (span.end !== null && (end === undefined || BigInt(span.end) > end)) end = BigInt(span.end);
  }
  return { start, end };
}

/** Some senders write an empty list for a setting that was not given. */
function setupFrom(settings: Record<string, unknown>): JsonObject {
  return setupOf(
    Object.fromEntries(Object.entries(settings).filter(([, value]) => typeof value !== 'object' && value !== '[]')),
  );
}

/** The service's and the root's attributes that no dialect maps, and what the application attached to the trace. */
function metadataOf(top: Node, outermostFirst: readonly Node[]): JsonObject {
  const metadata: JsonObject = {};
  for (const [key, value] of [...Object.entries(top.span.resource), ...Object.entries(top.span.attributes)]) {
    if (!DIALECTS.some(({ mapped }) => mapped.test(key))) setKey(metadata, key, value);
  }
  for (const { reading } of outermostFirst) {
    const attached = Object.entries(reading.metadata ?? {}).filter(([key]) => !BOOKKEEPING.test(key));
    if (attached.length > 0) return { ...metadata, ...Object.fromEntries(attached) };
  }
  return metadata;
}

function endingOf(root: Node | undefined): Ending {
  if (!root) return { by: 'unknown' };
  const error = errorOf(root);
  if (!error) return { by: root.span.end === null ? 'unknown' : 'finished' };
  const thrown = root.span.events?.findLast(({ name }) => name === 'exception');
  const stack = textAt(thrown?.attributes ?? {}, 'exception.stacktrace');
  return { by: 'error', who: 'agent', reason: error.message, ...(stack && { stack }) };
}

/** A later score stands in for an earlier one of its name, so those of different spans are numbered. */
function scoresOf(nodes: readonly Node[], spans: readonly Span[]): Score[] {
  const seen = new Map<string, number>();
  return nodes
    .flatMap(({ reading }) => reading.scores ?? [])
    .concat(carriedScores(spans))
    .map((score) => {
      const count = (seen.get(score.check) ?? 0) + 1;
      seen.set(score.check, count);
      return count === 1 ? score : { ...score, check: `${score.check} #${count}` };
    });
}
