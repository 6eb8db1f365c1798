import { createHash } from 'node:crypto';
import { badInput } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { limitedLines, MIB } from '../../core/limits.ts';
import { commitmentOf, hashOf } from '../ledger.ts';
import type { Decision, Index, PayloadKind } from '../payloads.ts';
import type { Problem } from '../verify.ts';
import {
  BUNDLE_VERSION,
  contentsText,
  decodeHashes,
  type Header,
  type Item,
  isBundle,
  isHeader,
  isItem,
  parseLine,
  parseProof,
} from './bundle-format.ts';
import { bundledIndex } from './bundle-payload.ts';
import { type Checkpoint, parseCheckpoint, type SignedCheckpoint } from './checkpoint.ts';
import { asWritten, isFile } from './files.ts';
import { leafOf } from './ledger-tree.ts';
import { verifyConsistency, verifyInclusion } from './merkle.ts';
import { parseNote, type Verifier } from './note.ts';
import { distrust, type Trust, trustIn } from './trust.ts';

const LINE = { bytes: 500 * MIB, remedy: 'No export writes such a line. Ask for the bundle again.' };
const MAX_PROBLEMS = 20;

/** A payload that was proved, without its body. */
export interface Proved {
  kind: PayloadKind;
  index: Index;
  bodyHash: string;
  /** The content of a sign-off, which whoever reads the bundle must be told of. */
  decision?: Decision | undefined;
  /** Its line in the file, in bytes. */
  offset: number;
  length: number;
}

export interface BundleVerification extends Trust {
  /** Undefined where the header is unreadable. */
  opening?: Opening;
  payloads: Proved[];
}

interface Opening {
  header: Header;
  checkpoint: SignedCheckpoint;
}

/** Needs no store, and holds one line at a time. Without a key it shows only that the bundle agrees with itself. */
export async function verifyBundle(path: string, key: Verifier | undefined): Promise<BundleVerification> {
  if (!isFile(path)) throw badInput(`There is no file ${path}. Check the path.`);
  if (!isBundle(path))
    throw badInput(`${path} is not a bundle. Name a file that "inquest export" wrote, or use --checkpoint or --store.`);
  const digest = createHash('sha256');
  const problems: Problem[] = [];
  let items: Items | undefined;
  let contents: string | undefined;
  let offset = 0;
  let number = 0;
  for await (const bytes of limitedLines(path, LINE)) {
    const written = asWritten(bytes, number === 0);
    const line = parseLine(written);
    number++;
    if (contents !== undefined) {
      problems.push({ seq: null, message: `Line ${number} was added after the bundle's signature.` });
      break;
    }
    if (items && typeof line.contents === 'string') {
      contents = line.contents;
      continue;
    }
    if (items) {
      const problem = isItem(line)
        ? items.add(line, offset, bytes.length)
        : { seq: null, message: `Line ${number} is damaged.` };
      if (problem && problems.length < MAX_PROBLEMS) problems.push(problem);
    } else {
      const opening = openingOf(line, path);
      if (!opening) return { ...distrust("The bundle's first line is damaged."), payloads: [] };
      items = new Items(opening);
    }
    digest.update(written);
    offset += bytes.length;
  }
  const { opening, payloads } = items as Items;
  const head = trustIn("The bundle's checkpoint", opening.checkpoint.note, { given: key });
  const trust = head.problems.length > 0 ? head : trustInContents(contents, digest.digest('hex'), key);
  return { signature: trust.signature, problems: [...problems, ...trust.problems], opening, payloads };
}

/** Why a bundle's ledger is not a continuation of a checkpoint that was kept from before; undefined if it is. */
export function bundleDepartureFrom(earlier: Checkpoint, { header, checkpoint }: Opening): string | undefined {
  if (earlier.origin !== checkpoint.origin) return 'The bundle and the checkpoint are of different stores.';
  const { consistency } = header;
  if (earlier.size > checkpoint.size)
    return 'The bundle is from a shorter ledger than the checkpoint: it is out of date, or the ledger was cut.';
  if (earlier.size < checkpoint.size && consistency?.size !== earlier.size)
    throw badInput('The bundle has no proof from this checkpoint. Ask for one made with "export --checkpoint FILE".');
  const proof = earlier.size < checkpoint.size ? decodeHashes(consistency?.proof ?? []) : [];
  return verifyConsistency(earlier, checkpoint, proof) ? undefined : 'History was rewritten since the checkpoint.';
}

function openingOf(line: Record<string, unknown>, path: string): Opening | undefined {
  if (typeof line.version === 'number' && line.version > BUNDLE_VERSION)
    throw badInput(`${path} has format ${line.version}; this Inquest reads up to ${BUNDLE_VERSION}. Upgrade Inquest.`);
  if (!isHeader(line)) return undefined;
  const checkpoint = parseCheckpoint(line.checkpoint);
  return checkpoint && { header: line, checkpoint };
}

function trustInContents(contents: string | undefined, digest: string, key: Verifier | undefined): Trust {
  if (contents === undefined) return distrust('The bundle was cut short: its last line, the signature, is missing.');
  const note = parseNote(contents);
  if (note?.text !== contentsText(digest)) return distrust('Lines were changed, added or removed after the export.');
  return trustIn('The bundle', note, { given: key });
}

class Items {
  readonly opening: Opening;
  readonly payloads: Proved[] = [];
  private readonly seen = new Set<string>();
  private lastSeq = 0;

  constructor(opening: Opening) {
    this.opening = opening;
  }

  add(item: Item, offset: number, length: number): Problem | undefined {
    const { seq, kind } = item.entry;
    const index = bundledIndex(kind, item.body);
    const fault = this.proofFault(item) ?? this.placeFault(item, index);
    this.lastSeq = seq;
    for (const name of index ? namesOf(kind, index) : []) this.seen.add(name);
    if (fault !== undefined || !index) return { seq, message: `Entry ${seq} (${kind}) ${fault}.` };
    const decision = kind === 'decision' ? (JSON.parse(item.body) as Decision) : undefined;
    this.payloads.push({ kind: kind as PayloadKind, index, bodyHash: sha256(item.body), decision, offset, length });
    return undefined;
  }

  private proofFault({ entry, proof, salt, body }: Item): string | undefined {
    if (commitmentOf(salt, body) !== entry.commitment) return 'has a payload other than the one that was sealed';
    const { header, checkpoint } = this.opening;
    const hashes = parseProof(proof, entry.seq - 1, header.checkpoint);
    const isIncluded = hashes !== undefined && verifyInclusion(leafOf(entry), entry.seq - 1, hashes, checkpoint);
    return isIncluded && hashOf(entry) === entry.hash ? undefined : 'is not in the signed ledger';
  }

  private placeFault({ entry }: Item, index: Index | undefined): string | undefined {
    if (!index) return 'has a payload that is not of a known kind or shape';
    if (entry.seq <= this.lastSeq) return 'is out of order';
    if (namesOf(entry.kind, index).some((name) => this.seen.has(name))) return 'occurs twice';
    const { parent } = index;
    return parent && !this.seen.has(nameOf(parent.kind, parent.id)) ? `lacks its ${parent.kind}` : undefined;
  }
}

export function nameOf(kind: string, id: string | null): string {
  return `${kind} ${id}`;
}

/** What a store holds only one of: a kind with an id, and an experiment's case and trial. */
export function namesOf(kind: string, { id, parent, case: caseId, trial }: Index): string[] {
  const names = id === null ? [] : [nameOf(kind, id)];
  if (parent && caseId !== null && trial !== null)
    names.push(`trial ${trial} of case ${JSON.stringify(caseId)} in experiment ${parent.id}`);
  return names;
}
