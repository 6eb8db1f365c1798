import type { Access } from '../store/sqlite-file.ts';
import { openStore, type Store } from '../store/store.ts';

export async function withStore<T>(
  location: string,
  access: Access,
  work: (store: Store) => Promise<T>,
  patienceMs?: number,
): Promise<T> {
  const store = await openStore(location, access, patienceMs);
  try {
    return await work(store);
  } finally {
    await store.close();
  }
}
