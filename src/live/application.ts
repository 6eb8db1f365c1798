import { resolve } from 'node:path';
import { codeIdentity, snapshotCode } from '../capture/code.ts';
import { outside } from '../capture/context.ts';
import type { Code, CodeSnapshot } from '../core/run.ts';
import { codePayload } from '../store/payloads.ts';
import { openStore, type Store } from '../store/store.ts';

// An application has no moment at which to hand us a store, so each one is opened on first use and kept.
const stores = new Map<string, Promise<Store>>();
const codeSealed = new WeakSet<Store>();
let snapshot: Promise<CodeSnapshot> | undefined;

export async function applicationStore(location: string): Promise<Store> {
  const kept = stores.get(location);
  // Writes to a file that was deleted would succeed and be lost.
  if (kept && (await kept).exists()) return kept;
  const store = openStore(location, 'write');
  stores.set(location, store);
  store.catch(() => stores.delete(location));
  return store;
}

/** The running application's code, as it was when first asked for. */
function applicationCode(): Promise<CodeSnapshot> {
  snapshot ??= outside(() => snapshotCode(resolve(process.argv[1] ?? 'package.json')));
  return snapshot;
}

export async function sealApplicationCode(store: Store): Promise<Code> {
  const code = await applicationCode();
  if (!codeSealed.has(store)) await store.append(codePayload(code));
  codeSealed.add(store);
  return codeIdentity(code);
}
