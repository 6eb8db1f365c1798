import { generateKeyPairSync } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, resolve } from 'node:path';
import { badInput, messageOf } from '../../core/errors.ts';
import { createWhole, makeFolder, sweepDrafts } from '../../core/files.ts';
import { readStart } from './files.ts';
import { parseSigner, parseVerifier, signerOf, signerText, verifierOf } from './key-text.ts';
import type { Signer, Verifier } from './note.ts';

const VARIABLE = 'INQUEST_SIGNING_KEY';
const MAX_KEY_BYTES = 16_384;

/** Outside every store, so that a copy of a store, or the right to write to it, does not bring the key along. */
function defaultKeyFile(): string {
  return resolve(process.env.XDG_CONFIG_HOME || resolve(homedir(), '.config'), 'inquest', 'signing-key');
}

/** From `file`, else the environment, else the user's own key, which is made on first use. */
export function signingKey(file: string | undefined, warn: (message: string) => void): Signer {
  if (file === undefined && process.env[VARIABLE]) return signerIn(process.env[VARIABLE], VARIABLE);
  // What was given may be the secret itself, so it is not repeated.
  if (file !== undefined && !existsSync(file))
    throw badInput(
      `--signing-key names no file. Give the path of a private key, or put the key itself in ${VARIABLE}.`,
    );
  const path = file ?? defaultKeyFile();
  if (!existsSync(path) && makeKey(path)) warn(`Made a new signing key, ${path}. Back it up, and keep it secret.`);
  // A kill just after the key was made leaves a second name for it.
  if (file === undefined) sweepDrafts(path);
  const signer = signerIn(readStart(path, MAX_KEY_BYTES), path);
  if (process.platform !== 'win32' && statSync(path).mode & 0o077)
    warn(`Other users have access to the signing key. Run: chmod 600 ${path}`);
  return signer;
}

/** The public half of the key that this user would sign with. It never makes one. */
export function ownVerifier(): Verifier | undefined {
  const file = defaultKeyFile();
  const signer = parseSigner(process.env[VARIABLE] || (existsSync(file) ? readStart(file, MAX_KEY_BYTES) : ''));
  return signer && verifierOf(signer);
}

/** `given` is a public key, or a file that holds one. */
export function verifierKey(given: string): Verifier {
  const verifier =
    parseVerifier(given) ?? (existsSync(given) ? parseVerifier(readStart(given, MAX_KEY_BYTES)) : undefined);
  if (verifier) return verifier;
  throw badInput(
    '--key is not an Ed25519 public key, or a file with one. Give the NAME+ID+KEY that "inquest checkpoint" printed, or PEM.',
  );
}

function signerIn(text: string, place: string): Signer {
  const signer = parseSigner(text);
  if (signer) return signer;
  throw badInput(
    `${place} does not hold an Ed25519 private key. Give unencrypted PEM, as from "openssl genpkey -algorithm ed25519", or PRIVATE+KEY+NAME+ID+KEY.`,
  );
}

/** False if another process was first. */
function makeKey(path: string): boolean {
  const text = `${signerText(signerOf(generateKeyPairSync('ed25519').privateKey))}\n`;
  try {
    makeFolder(dirname(path), 0o700);
    return createWhole(path, text, 0o600);
  } catch (error) {
    const why = /disk is full|ENOSPC/.test(messageOf(error)) ? 'the disk is full' : 'its folder cannot be written to';
    throw badInput(`Cannot make the signing key ${path}: ${why}. Give one with --signing-key or ${VARIABLE}.`);
  }
}
