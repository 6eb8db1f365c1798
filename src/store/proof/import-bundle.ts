import { closeSync, openSync, readSync } from 'node:fs';
import { InquestError } from '../../core/errors.ts';
import { newId, sha256 } from '../../core/hash.ts';
import { clip } from '../../core/text.ts';
import { isBlank } from '../erased.ts';
import { type Import, type Index, importPayload, type Payload } from '../payloads.ts';
import type { Store } from '../store.ts';
import { parseLine } from './bundle-format.ts';
import { nameOf, namesOf, type Proved } from './verify-bundle.ts';

const ERASED = 'erased';

export interface Imported {
  /** The bundle's entries that were sealed now. */
  added: number;
  /** Runs that were erased from this store, and that the bundle does not bring back. */
  erased: number;
  /** Runs that take no scores from the bundle, as some of theirs were erased from this store. */
  unscored: number;
}

/** Seals a verified bundle's payloads that the store lacks, in one transaction, with new salts and times, and a record of that. */
export async function importBundle(
  store: Store,
  path: string,
  payloads: readonly Proved[],
  source: Pick<Import, 'origin' | 'authenticated'>,
): Promise<Imported> {
  const held = await holdings(store, payloads);
  const lacking = payloads.filter((payload) => isMissing(payload, held));
  // An erased snapshot has lost its name, so any might be the one. Only new runs are a reason to take it again.
  const takesCode = !held.lostCode || lacking.some(({ kind }) => kind === 'run');
  const missing = lacking.filter(({ kind }) => takesCode || kind !== 'code');
  const imported = await store.importedExperiments();
  for (const { kind, index } of missing) {
    const parent = parentName(index);
    if (!held.bodies.has(parent)) continue;
    // Its runs and its sign-off decide which model this store accepts.
    if (index.parent?.kind === 'experiment' && !imported.has(index.parent.id))
      throw refusal(`The bundle would add to ${parent}, which is this store's own. Import into another, with --store.`);
    if (!source.authenticated && (kind === 'scores' || kind === 'decision' || kind === 'mark'))
      throw refusal(`The bundle would change the ${kind} of ${parent}. Authenticate it with --key.`);
  }

  const file = openSync(path, 'r');
  try {
    const groups = grouped(missing.map((payload) => readOnDemand(payload, file)));
    const record = missing.length > 0 ? [[importPayload({ id: newId(), ...source, added: idsByKind(missing) })]] : [];
    // Groups that are appended in one turn share a transaction.
    const stored = await Promise.all([...groups, ...record].map((group) => store.append(...group)));
    const runs = payloads.flatMap(({ kind, index }) => (kind === 'run' ? nameOf(kind, index.id) : []));
    const kept = runs.filter((run) => held.bodies.get(run) !== ERASED);
    return {
      added: groups.filter((_, position) => stored[position]).flat().length,
      erased: runs.length - kept.length,
      unscored: kept.filter((run) => held.lostScores.has(run)).length,
    };
  } finally {
    closeSync(file);
  }
}

function idsByKind(payloads: readonly Proved[]): Import['added'] {
  const added: Import['added'] = {};
  for (const { kind, index } of payloads) {
    if (kind === 'code') continue;
    added[kind] ??= [];
    added[kind].push((index.id ?? index.parent?.id) as string);
  }
  return added;
}

interface Holdings {
  /** By name, the hash of each body that the store holds under a name that the bundle uses. */
  bodies: Map<string, string>;
  /** Score sheets have no name, so they are counted by the hash of their body. */
  sheets: Map<string, number>;
  /** The runs that have an erased sheet. */
  lostScores: Set<string>;
  /** Whether any code snapshot was erased. */
  lostCode: boolean;
}

async function holdings(store: Store, payloads: readonly Proved[]): Promise<Holdings> {
  const wanted = new Set(payloads.flatMap(({ kind, index }) => namesOf(kind, index)));
  const held: Holdings = { bodies: new Map(), sheets: new Map(), lostScores: new Set(), lostCode: false };
  for await (const { payload } of store.audit()) {
    if (!payload) continue;
    const { kind, parentKind, parentId } = payload;
    const index = { ...payload, parent: parentKind && { kind: parentKind, id: parentId } } as Index;
    const hash = (): string => (isBlank(payload) ? ERASED : sha256(payload.body));
    for (const name of namesOf(kind, index)) if (wanted.has(name)) held.bodies.set(name, hash());
    held.lostCode ||= kind === 'code' && isBlank(payload);
    if (kind !== 'scores' || !wanted.has(parentName(index))) continue;
    const sheet = hash();
    if (sheet === ERASED) held.lostScores.add(parentName(index));
    held.sheets.set(sheet, (held.sheets.get(sheet) ?? 0) + 1);
  }
  return held;
}

function isMissing({ kind, index, bodyHash }: Proved, { bodies, sheets, lostScores }: Holdings): boolean {
  if (bodies.get(parentName(index)) === ERASED) return false;
  if (kind === 'scores') {
    // An erased sheet cannot be compared, and any of the run's sheets might be the one.
    if (lostScores.has(parentName(index))) return false;
    const copies = sheets.get(bodyHash) ?? 0;
    sheets.set(bodyHash, copies - 1);
    return copies <= 0;
  }
  const name = namesOf(kind, index).find((known) => bodies.has(known));
  if (name === undefined) return true;
  // Two snapshots of the same code may differ in what was redacted from them.
  if (kind === 'code' || [bodyHash, ERASED].includes(bodies.get(name) as string)) return false;
  throw refusal(`The store already holds a different ${clip(name, 200)}. Import into another store, with --store.`);
}

/** A run's scores share its group, so that they are not added twice when two imports race. */
function grouped(payloads: Payload[]): Payload[][] {
  const groups: Payload[][] = [];
  for (const payload of payloads) {
    const last = groups.at(-1);
    if (payload.kind === 'scores' && last?.[0]?.kind === 'run' && last[0].id === payload.parent?.id) last.push(payload);
    else groups.push([payload]);
  }
  return groups;
}

/** The body stays in the file until it is stored, so that one transaction can take a bundle larger than memory. */
function readOnDemand({ kind, index, bodyHash, offset, length }: Proved, file: number): Payload {
  return {
    kind,
    ...index,
    get body(): string {
      const line = Buffer.alloc(length);
      readSync(file, line, 0, length, offset);
      const { body } = parseLine(line);
      if (typeof body === 'string' && sha256(body) === bodyHash) return body;
      throw new InquestError('tampered', 'Nothing was imported. The bundle changed after it was verified.');
    },
  };
}

function parentName({ parent }: Index): string {
  return parent ? nameOf(parent.kind, parent.id) : '';
}

function refusal(why: string): InquestError {
  return new InquestError('duplicate', `Nothing was imported. ${why}`);
}
