const HOP_BY_HOP = /^(connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade)$/;
// Bodies are inflated on the way, in both directions.
const TRANSFER = /^(host|expect|accept-encoding|content-encoding|content-length|alt-svc)$/;

/** The headers that are for the other end, and not for this connection or for the proxy. */
export function passedOn(headers: Headers): Headers {
  const named = (headers.get('connection') ?? '').toLowerCase().split(/\s*,\s*/);
  const stays = (name: string): boolean =>
    HOP_BY_HOP.test(name) || TRANSFER.test(name) || named.includes(name) || name.startsWith('x-inquest-');
  return new Headers([...headers].filter(([name]) => !stays(name)));
}
