import { fstatSync, writeFileSync } from 'node:fs';
import { codeOf, messageOf } from '../core/errors.ts';

/** Keeps trouble with the standard streams from ending the work. The result says why output was lost, if it was. */
export function watchStreams(): () => string | undefined {
  let lost: string | undefined;
  const note = (error: unknown): void => {
    // A reader such as `head` may leave early. That is no failure, and no reason to drop a run that is under way.
    if (codeOf(error) !== 'EPIPE') lost ??= `Cannot write the output (${messageOf(error)}). Free some disk space.`;
  };
  process.stdout.on('error', note);
  // A server whose log is on a full disk must go on answering.
  process.stderr.on('error', () => undefined);
  // Node takes a short write to a file for a whole one, and gives up the stream for good after a failed one.
  for (const stream of [process.stdout, process.stderr]) {
    if (stream.isTTY || fstatSync(stream.fd).isFIFO() || fstatSync(stream.fd).isSocket()) continue;
    stream._write = (chunk, _encoding, done) => {
      try {
        writeFileSync(stream.fd, chunk);
      } catch (error) {
        if (stream === process.stdout) note(error);
      }
      done();
    };
  }
  return () => lost;
}
