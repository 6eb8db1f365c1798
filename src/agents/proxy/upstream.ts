import { badInput } from '../../core/errors.ts';
import { Refusal } from '../../ingest/http-body.ts';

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

/** Refuses a path that any server, however it decodes it, could read as leading out of the upstream's base. */
export function requireInside(path: string): void {
  let decoded = path;
  for (let round = 0; round < 3; round++)
    decoded = decoded.replace(/%([0-7][0-9a-f])/gi, (_escape, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const leaves = /^[^/]|^[/\\]{2}|[/\\]\.\.\s*([/\\;?#]|$)|%(2e|2f|5c|25)|\p{Cc}/iu;
  if (leaves.test(decoded)) throw new Refusal(400, "This path could lead out of the upstream's base address.");
}
