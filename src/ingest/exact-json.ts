import { newId } from '../core/hash.ts';
import { isDeeper } from '../core/json.ts';

// Half of what the codec keeps, which leaves room for the run around a value.
export const MAX_DEPTH = 100;

/** As `JSON.parse`, but an integer too long for a number becomes a BigInt. Deep nesting throws a RangeError. */
export function parseExact(text: string): unknown {
  const value: unknown = JSON.parse(text);
  if (isDeeper(value, MAX_DEPTH)) throw new RangeError('Nested too deeply');
  return /(?<![\d."])\d{16}/.test(text) ? parseWithBigInts(text) : value;
}

/** The parsed value, or undefined when the text is not JSON that can be kept. */
export function tryParseExact(text: string): unknown {
  try {
    return parseExact(text);
  } catch {
    return undefined;
  }
}

// Node 20 does not show a reviver the source text, so long integers pass through the parser as marked strings.
function parseWithBigInts(text: string): unknown {
  const mark = newId();
  let inString = false;
  const marked = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    const wouldRound = !inString && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    return wouldRound ? `"${mark}${token}"` : token;
  });
  return JSON.parse(marked, (_key, value: unknown) =>
    typeof value === 'string' && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

/** The offset at which `text` stops being JSON, given the parser's complaint. */
export function faultOffset(text: string, complaint: string): number {
  const stated = /at position (\d+)/.exec(complaint);
  if (stated) return Number(stated[1]);
  if (!complaint.startsWith('Unexpected token')) return complaint.startsWith('Unexpected end') ? text.length : 0;
  // This complaint comes without a position, so find the shortest beginning that draws it.
  let [good, bad] = [0, text.length];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (hasUnexpectedToken(text.slice(0, middle))) bad = middle;
    else good = middle;
  }
  return good;
}

function hasUnexpectedToken(text: string): boolean {
  try {
    JSON.parse(text);
    return false;
  } catch (error) {
    return error instanceof SyntaxError && error.message.startsWith('Unexpected token');
  }
}
