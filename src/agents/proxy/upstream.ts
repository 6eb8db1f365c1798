import { badInput } from '../../core/errors.ts';

/** An address that calls may be forwarded to. Neither form ends with a slash. */
export interface Upstream {
  base: string;
  /** What a run shows in its place, where it came from the environment. */
  stored?: string;
}

/** The address is never repeated in an error, as it may hold a key. */
export function upstreamBase(address: string, place: string): string {
  const url = URL.parse(address);
  if (!url || !/^https?:$/.test(url.protocol))
    throw badInput(`${place} must be an http:// or https:// address, such as https://api.openai.com/v1.`);
  if (url.username || url.password || url.search || url.hash)
    throw badInput(`${place} must have no user, password, query or fragment. The agent's client sends its own key.`);
  return url.origin + url.pathname.replace(/\/+$/, '');
}
