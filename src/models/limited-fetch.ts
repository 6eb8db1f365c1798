import { MAX_REPLY_BYTES, overLimit } from '../core/limits.ts';

/** For the providers that we construct, whose SDK would read a reply of any size into memory. */
export const limitedFetch: typeof fetch = async (input, init) => {
  const response = await fetch(input, init);
  if (!response.body) return response;
  const pieces: Uint8Array[] = [];
  let size = 0;
  for await (const piece of response.body) {
    size += piece.length;
    if (size > MAX_REPLY_BYTES) throw new Error(overLimit('the reply', MAX_REPLY_BYTES));
    pieces.push(piece);
  }
  return new Response(Buffer.concat(pieces), response);
};
