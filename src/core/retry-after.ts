/**
 * The milliseconds that a response's headers ask a client to wait. `Retry-After` holds seconds or a date, and a date
 * is read by the server's own clock where it gives one, as ours may differ.
 */
export function askedWait(headers: Headers | Record<string, string | undefined>, now = Date.now()): number | undefined {
  const header = (name: string): string => (headers instanceof Headers ? headers.get(name) : headers[name]) || 'none';
  const after = header('retry-after');
  const untilDate = Date.parse(after) - (Date.parse(header('date')) || now);
  const wait = [Number(header('retry-after-ms')), Number(after) * 1000, untilDate].find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}
