import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { badInput } from '../core/errors.ts';

export const STORE_FILE = 'inquest.db';

// A location is printed, and put in commands to paste, so a URL's password is kept apart from it.
const passwords = new Map<string, string>();
const DEFAULT_FOLDER = resolve('.inquest');
/** Taken as a folder, such a text would put its password in the folder's name, and the team's runs on one disk. */
const MEANT_FOR_A_SERVER = /[\w+]{2}:\/\/|^\W*postgres(ql)?:|^[^/\\]+:[^/\\]*@|\b(password|dbname)=/i;

/** The given location, else `INQUEST_STORE`, else `.inquest`: an absolute path, or a URL without its password. */
export function storeLocation(given?: string): string {
  const location = given || process.env.INQUEST_STORE || '.inquest';
  // No message repeats the URL, as it may hold a password.
  if (!isServer(location)) {
    if (!MEANT_FOR_A_SERVER.test(location)) return resolve(location);
    throw badInput(
      'The store must be a folder or a postgres:// URL, with no quote, space or prefix before it. Change --store or INQUEST_STORE.',
    );
  }
  const url = URL.parse(location);
  // An unescaped / ? or # in a password leaves the rest of it, and the @, outside the URL's user part.
  if (!url || url.hash || `${url.pathname}?${[...url.searchParams.keys()]}`.includes('@')) {
    throw badInput(
      "The store's URL cannot be read. Write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, with one host, and " +
        'percent-encode any of / ? # @ in the password.',
    );
  }
  if ([...url.searchParams.keys()].some((name) => name !== 'password' && /passw|^pwd$/i.test(name)))
    throw badInput(
      "In the store's URL, only password= may hold a password. An encrypted sslkey is not supported: decrypt it first.",
    );
  const password = url.searchParams.get('password') ?? decoded(url.password);
  url.password = '';
  if (url.searchParams.has('password')) url.searchParams.delete('password');
  if (password) passwords.set(url.href, password);
  return url.href;
}

export function isServer(location: string): boolean {
  return /^postgres(ql)?:\/\//i.test(location);
}

/** For the driver, and for a child process's environment. It must not be printed. */
export function withPassword(location: string): string {
  const password = passwords.get(location);
  if (password === undefined) return location;
  const url = new URL(location);
  if (url.host) url.password = encodeURIComponent(password);
  else url.searchParams.set('password', password);
  return url.href;
}

/** A suite's folder becomes the working directory, and what the suite logs belongs in this store too. */
export function shareLocation(location: string): void {
  if (process.env.INQUEST_STORE) process.env.INQUEST_STORE = withPassword(location);
}

/** Where paths "from the store" start. A server has no folder, so it goes by where the command was started. */
export function folderOf(location: string): string {
  return isServer(location) ? DEFAULT_FOLDER : location;
}

/** Of a server this is known only once it is opened. */
export function storeExists(location: string): boolean {
  return isServer(location) || existsSync(join(location, STORE_FILE));
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
