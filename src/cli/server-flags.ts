import { resolve } from 'node:path';
import { badInput } from '../core/errors.ts';
import { printable } from '../core/text.ts';
import type { ServerOptions } from '../server/server.ts';

export interface ServerFlags {
  port: number;
  host: string;
  tokens?: string;
  allowHost?: string[];
  rateLimit?: number;
}

export function serverOptions({ host, port, tokens, allowHost, rateLimit }: ServerFlags): ServerOptions {
  if (rateLimit !== undefined && rateLimit < 1) throw badInput('--rate-limit must be at least 1.');
  const file = tokens ?? (process.env.INQUEST_TOKENS || undefined);
  return {
    ...{ host, port, allowHosts: allowHost, requestsPerSecond: rateLimit },
    // A suite that is loaded later changes the working directory.
    tokens: file === undefined ? undefined : resolve(file),
    log: (message) => process.stderr.write(`${new Date().toISOString()} ${printable(message)}\n`),
  };
}
