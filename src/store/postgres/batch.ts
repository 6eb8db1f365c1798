import { randomHex } from '../../core/hash.ts';
import type { Group } from '../backend.ts';

/** The placeholders of a batch's columns, and of `is_retry` after them. */
export const BATCH_PLACES = Array.from({ length: 11 }, (_, index) => `$${index + 1}`).join(', ');

export function bytes(text: string | null | undefined): Buffer | null {
  return text === null || text === undefined ? null : Buffer.from(text);
}

/** The arguments of the functions in `functions.ts`. The salts are drawn here, once, however often it is sent. */
export function batchColumns(groups: readonly Group[]): unknown[][] {
  const payloads = groups.flat();
  return [
    groups.flatMap((group) => group.map((_, index) => index === 0)),
    payloads.map(({ kind }) => kind),
    payloads.map(({ id }) => bytes(id)),
    payloads.map(({ parent }) => parent?.kind),
    payloads.map(({ parent }) => bytes(parent?.id)),
    payloads.map((payload) => bytes(payload.case)),
    payloads.map(({ trial }) => trial),
    payloads.map(
      ({ subjects }) => subjects && JSON.stringify(subjects.map((each) => Buffer.from(each).toString('hex'))),
    ),
    payloads.map(() => randomHex(16)),
    payloads.map(({ body }) => body),
  ];
}
