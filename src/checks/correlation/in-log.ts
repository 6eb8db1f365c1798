import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { snapshot } from '../../core/codec.ts';
import { preview } from '../../core/difference.ts';
import { codeOf, messageOf } from '../../core/errors.ts';
import { isObject } from '../../core/json.ts';
import { MIB, overLimit } from '../../core/limits.ts';
import { Secrets } from '../../core/secrets.ts';
import { plural } from '../../core/text.ts';
import { tryParseExact } from '../../ingest/exact-json.ts';
import { listed } from '../path/stops.ts';
import { instantOf } from './instant.ts';
import { MAX_MOMENTS, type Moment, type Places, type Sighting, sighting } from './links.ts';
import { isIdName, timeName } from './names.ts';

const MAX_LINE = 16 * MIB;
/** A longer line is passed over, but past this it is taken for one that never ends, as a device's. */
const ENDLESS_LINE = 256 * MIB;
const OPENS_JSON = /\{\s*"/;
const TRACEPARENT = /^[\da-f]{2}-([\da-f]{32})-[\da-f]{16}-[\da-f]{2}$/;

export interface Sought {
  /** Any of these marks a line or row as the transaction's. */
  ids: readonly string[];
  /** Those that the server made up. Each must be in its log, or the header would lead nowhere. */
  issued: readonly string[];
}

/** Streams a JSON Lines file from the byte `start`. Only the lines that mention an id are parsed. */
export async function followLog(
  { file, field }: Places['logs'][number],
  { ids, issued }: Sought,
  start = 0,
): Promise<Sighting> {
  const where = { kind: 'log', place: file } as const;
  const mention = new RegExp(ids.flatMap(spellings).join('|'), 'i');
  const wanted = new Set(ids.map(comparable));
  const secrets = Secrets.fromEnvironment();
  const found = new Set<string>();
  const moments: Moment[] = [];
  const count = { lines: 0, hits: 0, mentions: 0, tooLong: 0 };
  let [hasText, hasJson] = [false, false];
  try {
    for await (const lines of linesOf(file, start)) {
      for (const line of lines) {
        count.lines++;
        if (line.length > MAX_LINE) count.tooLong++;
        hasText ||= line.trim() !== '';
        hasJson ||= OPENS_JSON.test(line);
        if (!mention.test(line)) continue;
        // A container's runtime may put its own time and stream before the JSON.
        const entry = tryParseExact(line.slice(Math.max(0, line.search(OPENS_JSON))));
        const own = idsIn(entry, field).filter((id) => wanted.has(id));
        for (const id of own) found.add(id);
        if (own.length === 0 || !isObject(entry)) count.mentions++;
        else if (++count.hits <= MAX_MOMENTS)
          moments.push(momentOf(secrets.redact(entry), `${basename(file)}:${count.lines}`));
      }
    }
  } catch (error) {
    return sighting(where, 'unknown', codeOf(error) === 'ENOENT' ? 'there is no such file' : messageOf(error));
  }

  const absent = issued.filter((id) => !found.has(comparable(id)));
  if (count.hits > 0 && absent.length === 0) {
    const cut = count.hits > MAX_MOMENTS ? `, of which the first ${MAX_MOMENTS} are shown` : '';
    return sighting(where, 'present', plural(count.hits, 'line') + cut, moments);
  }
  if (hasText && !hasJson) return sighting(where, 'unknown', 'it is not JSON Lines in UTF-8');
  if (count.tooLong > 0) return sighting(where, 'unknown', 'a line is over 16 MiB, and was not read', moments);
  const what = absent.length > 0 ? `${listed(absent, 3)}, from the response header,` : 'the id';
  const hint = count.mentions > 0 ? `; ${plural(count.mentions, 'line has', 'lines have')} an id elsewhere` : '';
  return sighting(where, 'missing', `no line has ${what} in ${field ?? 'a usual field'}${hint}`, moments);
}

/** The lines of each read. A line may be half written, or hold bytes that are no text: neither stops the reading. */
async function* linesOf(file: string, start: number): AsyncGenerator<string[]> {
  let rest = '';
  let length = 0;
  // A pipe has no positions, so none is given unless it is needed.
  for await (const text of createReadStream(file, { encoding: 'utf8', start: start || undefined })) {
    const lines = (text as string).split('\n');
    lines[0] = rest.length > MAX_LINE ? rest : rest + lines[0];
    rest = lines.pop() as string;
    length = lines.length > 0 ? rest.length : length + (text as string).length;
    if (length > ENDLESS_LINE) throw new Error(overLimit('a line', ENDLESS_LINE));
    yield lines;
  }
  yield [rest];
}

/** As patterns: an id may be written with JSON's escapes. */
function spellings(id: string): string[] {
  const escaped = JSON.stringify(id).slice(1, -1);
  const ascii = escaped.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return [...new Set([escaped, ascii, ascii.replaceAll('/', '\\/')])].map((text) => text.replace(/[^\w ]/g, '\\$&'));
}

/** Letter case means nothing in a UUID or a hexadecimal id. */
export function comparable(id: string): string {
  return /^[\da-f-]{16,}$/i.test(id) ? id.toLowerCase() : id;
}

/** By dotted path, so `{ "req": { "id": 1 } }` and `{ "req.id": 1 }` are alike. */
function idsIn(value: unknown, field: string | undefined, path = ''): string[] {
  if (Array.isArray(value)) return value.flatMap((item) => idsIn(item, field, path));
  if (isObject(value))
    return Object.entries(value).flatMap(([key, item]) => idsIn(item, field, path ? `${path}.${key}` : key));
  const traceId = TRACEPARENT.exec(String(value))?.[1];
  const counts = field === undefined ? isIdName(path) || traceId !== undefined : path === field;
  return counts ? [comparable(traceId ?? String(value))] : [];
}

function momentOf(entry: Record<string, unknown>, place: string): Moment {
  const time = timeName(Object.keys(entry));
  const rest = Object.fromEntries(Object.entries(entry).filter(([key]) => key !== time));
  const said = [entry.msg, entry.message, entry.event, entry['@m']].find((text) => typeof text === 'string');
  const level = [entry.level, entry.severity, entry.levelname].find((text) => typeof text === 'string');
  const text = said === undefined ? preview(snapshot(rest), 300) : `${level ? `${level}: ` : ''}${said}`;
  return { at: instantOf(time && entry[time]), kind: 'log', place, text };
}
