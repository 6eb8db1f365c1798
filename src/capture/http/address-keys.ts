// Keys in an address. Each is learnt, so that it is also removed where a reply or an error repeats it.
import { unescape as unescapeText } from 'node:querystring';
import { isSecretField, REDACTED, type Secrets } from '../../core/secrets.ts';

const PARAMETER = /(?<=[?&])[^&=]+=[^&]+/g;
const PASSWORD = /^\w+:\/\/[^:/@]*:([^/@]+)@/;

/** For a provider's or an MCP server's address, where even a parameter called `key` or `code` is a credential. */
export function withoutKeys(address: string, secrets: Secrets): string {
  learnPassword(address, secrets);
  return address.replace(PARAMETER, (pair) => {
    const [[name, value] = ['', '']] = new URLSearchParams(pair);
    const asHeader = /^(code|sig)$|(key|token|credential)$/i.test(name) ? 'key' : name;
    return secrets.header(asHeader, value) === value ? pair : `${pair.split('=')[0]}=${REDACTED}`;
  });
}

/** For any other address, whose `key` may well be an order's id. */
export function learnKeys(address: string, secrets: Secrets): void {
  for (const [name, value] of new URLSearchParams(/\?([^#]*)/.exec(address)?.[1]))
    if (isSecretField(name)) secrets.header('key', value);
}

function learnPassword(address: string, secrets: Secrets): void {
  const password = PASSWORD.exec(address)?.[1];
  if (password) secrets.header('password', unescapeText(password));
}
