import { isJsonObject, type Json, type JsonObject, setKey } from '../../core/json.ts';
import type { CallDraft, ProviderCall } from './draft.ts';
import { object, objects, text } from './fields.ts';

type Key = string | number;

const PATH_STEP = /\.([^.[]+)|\[(\d+)\]|\['([^']*)'\]|\["([^"]*)"\]/gy;

/**
 * A call usually arrives whole. Vertex can instead stream it as values at JSON paths: a named part opens it and
 * nameless ones continue it. Until it closes, its raw arguments are those pieces, one to a line.
 */
export function addFunctionCall(calls: CallDraft[], part: JsonObject): void {
  const name = text(part.name);
  if (name) calls.push({ id: text(part.id), name, argumentText: '', value: part.args ?? {}, partial: true });
  const call = calls.at(-1);
  if (!call?.partial) return;
  const pieces = objects(part.partialArgs);
  for (const piece of pieces) {
    call.argumentText += `${JSON.stringify(piece)}\n`;
    if (!place(call.value, piece)) call.value = undefined;
  }
  const continues = part.willContinue === true || pieces.some((piece) => piece.willContinue === true);
  call.partial = continues || call.value === undefined;
}

/** The built-in tools that Gemini ran. A result follows its call. */
export function providerCallsOf(candidates: readonly JsonObject[]): ProviderCall[] {
  const calls: ProviderCall[] = [];
  for (const part of candidates.flatMap(({ content }) => objects(object(content).parts))) {
    const { toolType, args } = object(part.toolCall);
    const name = text(toolType)
      .toLowerCase()
      .replace(/^(google_search)_\w+/, '$1');
    if (part.toolCall) calls.push({ name, input: args, writes: false });
    if (part.executableCode) calls.push({ name: 'code_execution', input: part.executableCode, writes: false });
    const result = part.codeExecutionResult ?? object(part.toolResponse).response;
    const waiting = result === undefined ? undefined : calls.find(({ output }) => output === undefined);
    if (waiting) waiting.output = result;
  }
  // Unless it is asked for those parts, it tells of a search only by its queries.
  const queries = searchesOf(candidates);
  if (queries.length === 0 || calls.some(({ name }) => name === 'google_search')) return calls;
  const output = candidates.flatMap(({ groundingMetadata }) => objects(object(groundingMetadata).groundingChunks));
  return [...calls, { name: 'google_search', input: { queries }, output, writes: false }];
}

export function searchesOf(candidates: readonly JsonObject[]): string[] {
  const queries = candidates.flatMap(({ groundingMetadata }) => object(groundingMetadata).webSearchQueries ?? []);
  return [...new Set(queries.map(text).filter(Boolean))];
}

/** False when the piece does not fit the arguments so far. */
function place(root: Json | undefined, piece: JsonObject): boolean {
  const keys = keysOf(text(piece.jsonPath));
  let parent = root;
  for (const [position, key] of keys.entries()) {
    const next = keys[position + 1];
    const existing = childOf(parent, key);
    const child = next === undefined ? leafValue(existing, piece) : (existing ?? (typeof next === 'number' ? [] : {}));
    if (typeof key === 'number' && Array.isArray(parent) && key <= parent.length) parent[key] = child;
    else if (typeof key === 'string' && isJsonObject(parent)) setKey(parent, key, child);
    else return false;
    parent = child;
  }
  return keys.length > 0;
}

function childOf(parent: Json | undefined, key: Key): Json | undefined {
  if (typeof key === 'number') return Array.isArray(parent) ? parent[key] : undefined;
  return isJsonObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
}

function leafValue(existing: Json | undefined, piece: JsonObject): Json {
  if (typeof piece.stringValue === 'string') return text(existing) + piece.stringValue;
  return piece.numberValue ?? piece.boolValue ?? existing ?? null;
}

/** `$.items[0].sku` gives `items`, 0 and `sku`. Empty if any of the path is not understood. */
function keysOf(path: string): Key[] {
  const steps = [...path.slice(1).matchAll(PATH_STEP)];
  if (`$${steps.map(([step]) => step).join('')}` !== path) return [];
  return steps.map(([, name, index, single, double]) => name ?? single ?? double ?? Number(index));
}
