import { resolve } from 'node:path';
import { between, must } from '../core/rules.ts';
import { printable } from '../core/text.ts';
import type { ServerOptions } from '../server/server.ts';
import { flagValues } from './flags.ts';

export interface ServerFlags {
  port: number;
  host: string;
  tokens?: string;
  allowHost?: string[];
  rateLimit?: number;
  quietSeconds: number;
}

const RULES = {
  rateLimit: must(between(1, Infinity), 'at least 1'),
  quietSeconds: must(between(0, 86_400), 'at most 86400, which is a day'),
};

export function serverOptions(flags: ServerFlags): ServerOptions {
  flagValues(RULES, flags);
  const { host, port, tokens, allowHost, rateLimit } = flags;
  const file = tokens ?? (process.env.INQUEST_TOKENS || undefined);
  return {
    ...{ host, port, allowHosts: allowHost, requestsPerSecond: rateLimit },
    // A suite that is loaded later changes the working directory.
    tokens: file === undefined ? undefined : resolve(file),
    log: (message) => process.stderr.write(`${new Date().toISOString()} ${printable(message)}\n`),
  };
}
