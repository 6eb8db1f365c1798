import { hash, randomFillSync } from 'node:crypto';

export function sha256(data: string | Uint8Array): string {
  return hash('sha256', data, 'hex');
}

// One call to the system's generator serves hundreds of ids and salts.
const entropy = Buffer.alloc(4096);
let used = entropy.length;

export function randomHex(bytes: number): string {
  if (used + bytes > entropy.length) {
    randomFillSync(entropy);
    used = 0;
  }
  used += bytes;
  return entropy.toString('hex', used - bytes, used);
}

const SCATTERED_IDS = 500;
const NEIGHBOURS = 32;
let made = 0;
let lead = '';

/**
 * Random from the first digit, so that a short prefix is enough to name it. In a long series, neighbours share their
 * first two digits: a batch then changes a page or two of the store's index of ids, and not one page for each run.
 */
export function newId(): string {
  if (made < SCATTERED_IDS || made % NEIGHBOURS === 0) lead = randomHex(1);
  made++;
  return lead + randomHex(7);
}
