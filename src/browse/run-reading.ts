import { InquestError } from '../core/errors.ts';
import type { SealCheck } from '../store/seal-check.ts';
import type { ScoredRun, Store } from '../store/store.ts';

const KEPT_MS = 30_000;

interface Kept {
  entries: string;
  found: ScoredRun;
  timer: NodeJS.Timeout;
}

const lastRead = new WeakMap<Store, Kept>();

/**
 * A run with its seal, which is checked afresh. Someone who walks through a long run asks for it at every step, so the
 * last one is kept for a moment, and used while its entries are whole and the same.
 */
export async function readRun(store: Store, name: string): Promise<ScoredRun & { seal: SealCheck }> {
  const seal = await store.checkSeal(name);
  const entries = JSON.stringify(seal);
  const kept = lastRead.get(store);
  if (kept?.entries === entries && seal.ok) {
    kept.timer.refresh();
    return { ...kept.found, seal };
  }
  clearTimeout(kept?.timer);
  lastRead.delete(store);
  const found = await store.findRun(seal.id);
  if (found.run.id !== seal.id)
    throw new InquestError('tampered', `The store gives another run for the id ${seal.id}. Run "inquest verify".`);
  lastRead.set(store, { entries, found, timer: setTimeout(() => lastRead.delete(store), KEPT_MS).unref() });
  return { ...found, seal };
}
