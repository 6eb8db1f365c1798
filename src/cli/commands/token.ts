import { badInput } from '../../core/errors.ts';
import { addToken } from '../../server/tokens.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';

export default async function token(
  output: Output,
  name: string,
  options: CommonOptions & { role: string[]; tokens?: string },
): Promise<number> {
  const file = options.tokens ?? process.env.INQUEST_TOKENS;
  if (!file) throw badInput('Name the file of tokens with --tokens, or set INQUEST_TOKENS.');
  const made = addToken(file, name, options.role);
  // The token alone goes to standard output, so that a script can take it.
  output.result({ token: made, name, roles: options.role, file }, () => [made]);
  process.stderr.write(`It is shown only now: ${file} keeps its hash.\n`);
  return EXIT.fine;
}
