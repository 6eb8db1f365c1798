import { isJsonObject, type Json, tryParse } from '../../src/core/json.ts';

const TAG = '$inquest';
const LINE = 44;

/** An encoded value as indented text, with dates, big integers and the like written as themselves. */
export function valueText(value: Json, indent = ''): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value);
  const inner = `${indent}  `;
  const group = (open: string, items: string[], close: string): string => {
    const line = items.join(', ');
    if (indent.length + line.length <= LINE && !line.includes('\n')) return open + line + close;
    return `${open}\n${inner}${items.join(`,\n${inner}`)}\n${indent}${close}`;
  };
  if (Array.isArray(value)) {
    const items = value.map((item) => valueText(item, inner));
    return group('[', items, ']');
  }
  const { [TAG]: type, value: held = null } = value;
  if (typeof type === 'string' && type !== 'object') return taggedText(type, held, indent);
  const fields = type === 'object' && Array.isArray(held) ? (held as [string, Json][]) : Object.entries(value);
  const items = fields.map(([key, item]) => `${JSON.stringify(key)}: ${valueText(item, inner)}`);
  return group('{', items, '}');
}

function taggedText(type: string, held: Json, indent: string): string {
  if (type === 'undefined') return type;
  if (['bigint', 'number', 'date', 'url'].includes(type)) return String(held);
  if (type === 'unrecorded') return `(not recorded: ${held})`;
  return isJsonObject(held) || Array.isArray(held) ? `${type} ${valueText(held, indent)}` : `${type}(${held})`;
}

/** Text that holds JSON, indented. Only white space changes, as parsing would round a long number. */
export function indented(text: string): string {
  if (!/^\s*[[{]/.test(text) || text.includes('\n') || text.length <= LINE || tryParse(text) === undefined) return text;
  let depth = 0;
  const newLine = (): string => `\n${'  '.repeat(Math.min(depth, 20))}`;
  return text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\[\]|\{\}|[[\]{},:]|\s+/g, (token) => {
    if (token === '[' || token === '{') depth++;
    else if (token === ']' || token === '}') {
      depth--;
      return newLine() + token;
    } else if (token !== ',') return token === ':' ? ': ' : token.trim();
    return token + newLine();
  });
}
