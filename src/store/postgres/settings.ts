import pg, { type PoolConfig } from 'pg';
import { outside } from '../../capture/context.ts';
import { badInput, codeOf, messageOf } from '../../core/errors.ts';
import { withPassword } from '../location.ts';
import { storeError } from './connection.ts';

/** libpq's variables that the driver does not read itself, by the URL parameter that each stands for. */
const VARIABLES = {
  sslmode: 'PGSSLMODE',
  sslrootcert: 'PGSSLROOTCERT',
  sslcert: 'PGSSLCERT',
  sslkey: 'PGSSLKEY',
  channel_binding: 'PGCHANNELBINDING',
  connect_timeout: 'PGCONNECT_TIMEOUT',
};
const SSL_MODES = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full'];
/** In libpq these choose or check the server. The driver would pass over them without a word. */
const UNSUPPORTED = /^((service|hostaddr|passfile|sslcrl(dir)?|require_auth|requirepeer)=|gssencmode=require$)/;
const REFUSED_BY_RULE = '28000';

/** The driver's settings for a URL, with libpq's meaning of each: `prefer`, the default, falls back from TLS. */
export async function poolSettings(location: string): Promise<PoolConfig> {
  const url = driverUrl(location);
  const mode = sslMode(url);
  const mayBePlain = mode === 'prefer' || mode === 'allow';
  const settings = settingsFor(url, mayBePlain ? 'prefer' : mode);
  try {
    return await tried(settings);
  } catch (error) {
    const plain = settingsFor(url, 'disable');
    if (mayBePlain && /does not support SSL/.test(messageOf(error))) return plain;
    const isLetIn = mayBePlain && codeOf(error) === REFUSED_BY_RULE && (await tried(plain).catch(() => false));
    if (isLetIn) return plain;
    throw storeError(location, error);
  }
}

function driverUrl(location: string): URL {
  const url = new URL(withPassword(location));
  const params = url.searchParams;
  for (const [name, value] of params)
    if (UNSUPPORTED.test(`${name}=${value}`))
      throw badInput(`In the store's URL, ${name} is not supported. Remove it.`);
  for (const [name, variable] of Object.entries(VARIABLES))
    if (!params.has(name) && process.env[variable]) params.set(name, process.env[variable]);
  // The driver reads the database's name only from the path.
  if (params.get('dbname')) url.pathname = `/${encodeURI(params.get('dbname') as string)}`;
  return url;
}

function sslMode({ searchParams: params, hostname }: URL): string {
  const usesSystemRoots = params.get('sslrootcert') === 'system';
  if (usesSystemRoots) params.delete('sslrootcert');
  const asksForTls = usesSystemRoots || ['true', '1'].includes(params.get('ssl') ?? '');
  const mode = params.get('sslmode') ?? (asksForTls ? 'verify-full' : 'prefer');
  if (!SSL_MODES.includes(mode) || (usesSystemRoots && mode !== 'verify-full'))
    throw badInput(
      `sslmode must be ${usesSystemRoots ? 'verify-full with sslrootcert=system' : `one of ${SSL_MODES.join(', ')}`}.`,
    );
  const isSocket = /^(\/|%2f)/i.test(params.get('host') || hostname || process.env.PGHOST || '');
  return isSocket ? 'disable' : mode;
}

function settingsFor(url: URL, sslmode: string): PoolConfig {
  const params = url.searchParams;
  const whole = (name: string, fallback: number, least: number): number => {
    const value = Number(params.get(name) ?? fallback);
    if (Number.isInteger(value) && value >= least) return value;
    throw badInput(`In the store's URL, ${name} must be a whole number of at least ${least}.`);
  };
  params.set('sslmode', sslmode);
  params.set('uselibpqcompat', 'true');
  return {
    connectionString: url.href,
    // Reading the whole ledger holds one, and must leave another.
    max: whole('pool_max_conns', 10, 2),
    connectionTimeoutMillis: whole('connect_timeout', 10, 0) * 1000,
    enableChannelBinding: params.get('channel_binding') === 'require',
    fallback_application_name: 'inquest',
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
  };
}

async function tried(settings: PoolConfig): Promise<PoolConfig> {
  const client = new pg.Client(settings).on('error', () => undefined);
  await outside(() => client.connect().finally(() => client.end()));
  return settings;
}
