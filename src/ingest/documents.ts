import { messageOf } from '../core/errors.ts';
import { quote } from '../core/text.ts';
import { type Entry, problem } from './entry.ts';
import { faultOffset, MAX_DEPTH, parseExact, tryParseExact } from './exact-json.ts';
import { type Line, readLines, readWhole } from './lines.ts';

const MAX_MEGABYTES = 256;

/** The one value of a JSON file, or each line of a JSON Lines file, whatever its name. Empty lists are left out. */
export async function* readDocuments(file: string, maxMegabytes = MAX_MEGABYTES): AsyncGenerator<Entry> {
  const maxLength = maxMegabytes * 1e6;
  const tooLong = (line: number): Error =>
    problem(
      { file, line },
      `the JSON value that starts here is over the limit of ${maxMegabytes} MB. ` +
        'Split the file, or save it as JSON Lines with one whole record a line.',
    );
  let streaming = false;
  let opening: number | undefined;
  for await (const line of readLines(file, maxLength, tooLong)) {
    if (!line.text.trim()) continue;
    // A first line that is a whole value means JSON Lines. Any other opens a value that fills the file.
    const value: unknown = streaming ? parse(file, line) : tryParseExact(line.text);
    if (value === undefined) {
      opening = line.number;
      break;
    }
    streaming = true;
    if (!isEmptyList(value)) yield { value, place: { file, line: line.number } };
  }
  if (streaming) return;
  if (opening === undefined) throw problem({ file }, 'the file is empty. Export it again.');
  const text = await readWhole(file, maxLength);
  if (text === undefined) throw tooLong(opening);
  const start = text.lastIndexOf('\n', text.search(/\S/)) + 1;
  const value = parse(file, { text: text.slice(start), number: opening });
  if (!isEmptyList(value)) yield { value, place: { file } };
}

function isEmptyList(value: unknown): boolean {
  return Array.isArray(value) && value.length === 0;
}

function parse(file: string, line: Line): unknown {
  // Files that were joined with `cat` keep their byte-order marks.
  const text = line.text.replace(/^\uFEFF/, '').trimEnd();
  try {
    return parseExact(text);
  } catch (error) {
    if (error instanceof RangeError) {
      throw problem(
        { file, line: line.number },
        `the JSON value that starts here is nested more than ${MAX_DEPTH} deep. Flatten or remove the nested part.`,
      );
    }
    const offset = faultOffset(text, messageOf(error));
    const before = text.slice(0, offset).split('\n');
    const column = (before.at(-1)?.length ?? 0) + 1;
    const near = quote(text.slice(Math.max(0, offset - 20), offset + 20).replace(/\p{Cc}/gu, ' '));
    const remedy = /^(NaN|Infinity)/.test(text.slice(offset))
      ? 'Write null in place of NaN and Infinity.'
      : 'Correct it, so that the file holds one JSON value, or one a line.';
    throw problem(
      { file, line: line.number + before.length - 1 },
      offset >= text.length
        ? 'the JSON stops before it is complete. Export the file again, or remove the unfinished record.'
        : `this is not valid JSON at column ${column}, near ${near}. ${remedy}`,
    );
  }
}
