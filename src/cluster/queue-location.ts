import { badInput } from '../core/errors.ts';
import { isServer } from '../store/location.ts';

/** `url` is a Redis or Valkey server's, with its password. Without one, the queue is in the store's database. */
export interface QueueLocation {
  shown: string;
  url?: string;
}

/** The given URL, else `INQUEST_QUEUE`, else the store's own database. No message repeats the URL. */
export function queueLocation(given: string | undefined, store: string): QueueLocation {
  const text = given ?? (process.env.INQUEST_QUEUE || undefined);
  if (text === undefined) {
    if (isServer(store)) return { shown: store };
    throw badInput(
      'A store in a folder cannot hold a queue. Give --store a postgres:// URL, or --queue a redis:// URL.',
    );
  }
  const url = URL.parse(text);
  // An unescaped / ? or # in a password leaves the rest of it in the path, the query or the fragment.
  if (!url?.host || !/^rediss?:$/.test(url.protocol) || !/^(\/\d*)?$/.test(url.pathname) || url.search || url.hash) {
    throw badInput(
      "The queue's URL cannot be read. Write --queue or INQUEST_QUEUE as redis://USER:PASSWORD@HOST:PORT/NUMBER " +
        '(rediss:// for TLS), and percent-encode any of / ? # @ in the password.',
    );
  }
  return { shown: `${url.protocol}//${url.username && `${url.username}@`}${url.host}${url.pathname}`, url: url.href };
}
