// Seals the groups on standard input, for a process whose own event loop is blocked.
import { json } from 'node:stream/consumers';
import { messageOf } from '../../core/errors.ts';
import type { Group } from '../backend.ts';
import { storeLocation } from '../location.ts';
import { connect, PostgresBackend } from './backend.ts';

try {
  const backend = new PostgresBackend(await connect(storeLocation(), 'write', 10_000));
  await backend.append((await json(process.stdin)) as Group[]);
  await backend.close();
} catch (error) {
  process.stderr.write(messageOf(error));
  process.exitCode = 1;
}
