import { CommanderError } from 'commander';
import { badInput, codeOf, isInquestError } from '../core/errors.ts';
import { EXIT, Output } from './output.ts';
import { buildProgram } from './program.ts';
import { watchStreams } from './streams.ts';

let output: Output | undefined;
let exitCode: number = EXIT.fine;

const program = buildProgram(async (load, args, options) => {
  output = new Output(options);
  exitCode = await (await load()).default(output, ...([...args, options] as never[]));
});

const lostOutput = watchStreams();
// Code under test can call process.exit(0), or wait on nothing until Node gives up. Neither may look like a pass.
process.on('exit', () => {
  if (output?.finished !== false) return;
  output.fail(
    'bad-input',
    'The process ended before the command had finished. Remove process.exit() and any wait that never ends from the suite.',
  );
  process.exitCode = EXIT.couldNotRun;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) exitCode = error.exitCode === 0 ? EXIT.fine : EXIT.couldNotRun;
  else if (!output?.readerLeft) exitCode = explain(error);
}
output ??= new Output({});
await output.finish();
if (lostOutput()) exitCode = explain(badInput(lostOutput() as string));
// A suite may leave pools and servers open.
process.exit(exitCode);

function explain(error: unknown): number {
  const isExpected = isInquestError(error) || (error instanceof Error && 'syscall' in error);
  const text = isExpected
    ? (error as Error).message + (codeOf(error) === 'ENOSPC' ? '. Free some disk space.' : '')
    : `This is a fault in Inquest; please report it.\n${Object(error).stack ?? error}`;
  // A mistake in the arguments comes before any command has started.
  output ??= new Output({ json: program.opts().json });
  output.fail(isInquestError(error) ? error.code : isExpected ? 'system' : 'internal', text);
  return codeOf(error) === 'tampered' ? EXIT.finding : EXIT.couldNotRun;
}
