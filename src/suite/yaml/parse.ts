import {
  Composer,
  type CST,
  type Document,
  type DocumentOptions,
  LineCounter,
  type ParseOptions,
  Parser,
  type SchemaOptions,
  YAMLParseError,
} from 'yaml';

export const MAX_DEPTH = 100;
export const TOO_DEEP = `This is nested more than ${MAX_DEPTH} deep`;

/** Stops at once where the nesting is too deep. Parsing on would take a kilobyte for each further bracket. */
class ShallowParser extends Parser {
  isTooDeep = false;

  override *parse(source: string): Generator<CST.Token, void> {
    try {
      yield* super.parse(source);
    } catch (error) {
      if (!this.isTooDeep) throw error;
    }
  }

  override next(lexeme: string): Generator<CST.Token, void> {
    // The stack also holds the document and the scalar that is being read.
    this.isTooDeep = this.stack.length > MAX_DEPTH + 2;
    if (this.isTooDeep) throw new RangeError(TOO_DEEP);
    return super.next(lexeme);
  }
}

/** As the library's `parseDocument`, but for the limit on nesting. Errors have no excerpt of the text. */
export function parseYaml(
  text: string,
  options: ParseOptions & DocumentOptions & SchemaOptions = {},
): { document: Document.Parsed; lineAt(offset: number): number } {
  const lines = new LineCounter();
  const parser = new ShallowParser(lines.addNewLine);
  const [first, second] = new Composer(options).compose(parser.parse(text), true, text.length);
  // The composer was told to give a document even for empty text.
  const document = first as Document.Parsed;
  const fail = (offset: number, code: YAMLParseError['code'], message: string): number =>
    document.errors.push(new YAMLParseError([offset, offset + 1], code, message));
  if (parser.isTooDeep) fail(parser.offset, 'RESOURCE_EXHAUSTION', TOO_DEEP);
  if (second) fail(second.range[0], 'MULTIPLE_DOCS', 'A second document starts here. Remove the line of three dashes');
  return { document, lineAt: (offset) => lines.linePos(offset).line };
}
