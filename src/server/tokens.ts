import { existsSync, statSync } from 'node:fs';
import { badInput, messageOf } from '../core/errors.ts';
import { appendWhole } from '../core/files.ts';
import { randomHex, sha256 } from '../core/hash.ts';
import { encodingOf, MIB, readLimited } from '../core/limits.ts';
import { quote } from '../core/text.ts';
import { type Caller, ROLES, type Role } from './context.ts';

const TOKEN_FILE = { bytes: 4 * MIB, remedy: 'Name the file that "inquest token" wrote.' };
const HEADING = '# One token a line: its SHA-256, its roles, and who holds it. Remove a line to revoke it.\n';

/** The tokens in a file. It holds only their hashes, and is read again when it changes. */
export class Tokens {
  private readonly file: string;
  private readonly warn: (message: string) => void;
  private holders: Map<string, Caller>;
  private version: string;

  constructor(file: string, warn: (message: string) => void) {
    this.file = file;
    this.warn = warn;
    this.version = versionOf(file);
    this.holders = readTokens(file);
    if (this.holders.size === 0) throw badInput(`${file} holds no token. Add one with "inquest token".`);
  }

  /** Looking up a hash takes no longer for a nearly right token than for any other. */
  holderOf(token: string | undefined): Caller | undefined {
    if (!token) return undefined;
    const version = versionOf(this.file);
    if (version !== this.version) this.reload(version);
    return this.holders.get(sha256(token));
  }

  private reload(version: string): void {
    this.version = version;
    try {
      this.holders = readTokens(this.file);
    } catch (error) {
      // The edit may have been meant to revoke one.
      this.holders = new Map();
      this.warn(`Every token is refused until this is put right: ${messageOf(error)}`);
    }
  }
}

/** Makes a token, adds its hash to the file, and gives it. */
export function addToken(file: string, name: string, given: readonly string[]): string {
  if (!/^\S[^\p{Cc}]*$/u.test(name)) throw badInput('Give the name of whoever holds the token, on one line.');
  const roles = rolesIn(given.join(','), '--role');
  const isNew = !existsSync(file);
  const bytes = isNew ? Buffer.alloc(0) : bytesOf(file);
  holdersIn(bytes, file);
  if (encodingOf(bytes) !== 'utf-8') throw badInput(`${file} is UTF-16, so no line can be added. Save it as UTF-8.`);
  const start = isNew ? HEADING : /[^\n]$/.test(bytes.toString()) ? '\n' : '';
  const token = `inq_${randomHex(24)}`;
  appendWhole(file, `${start}${sha256(token)} ${roles.join(',')} ${name.trim()}\n`, 0o600);
  return token;
}

function readTokens(file: string): Map<string, Caller> {
  return holdersIn(bytesOf(file), file);
}

function bytesOf(file: string): Buffer {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats || stats.isDirectory())
    throw badInput(`There is no token file at ${file}. Make one with "inquest token".`);
  return readLimited(file, TOKEN_FILE);
}

function holdersIn(bytes: Buffer, file: string): Map<string, Caller> {
  const holders = new Map<string, Caller>();
  const lines = new TextDecoder(encodingOf(bytes)).decode(bytes).split(/\r\n?|\n/);
  for (const [index, line] of lines.entries()) {
    if (/^\s*(#|$)/.test(line)) continue;
    const place = `${file}, line ${index + 1}`;
    const [, hash, roles = '', name] = /^([0-9a-f]{64})\s+(\S+)\s+(\S.*)$/i.exec(line.trim()) ?? [];
    // The line is not repeated, as it may hold a token.
    if (!hash) throw badInput(`${place}: expected a SHA-256, roles and a name, as "inquest token" writes them.`);
    holders.set(hash.toLowerCase(), { name, roles: rolesIn(roles, place) });
  }
  return holders;
}

function rolesIn(list: string, place: string): Role[] {
  const roles = [...new Set(list.split(','))] as Role[];
  const unknown = roles.find((role) => !ROLES.includes(role));
  if (unknown !== undefined)
    throw badInput(`${place}: ${quote(unknown)} is no role. The roles are ${ROLES.join(', ')}.`);
  return roles;
}

function versionOf(file: string): string {
  const stats = statSync(file, { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}
