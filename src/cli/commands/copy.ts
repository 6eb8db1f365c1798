import { badInput } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { isServer, storeLocation } from '../../store/location.ts';
import { connect } from '../../store/postgres/backend.ts';
import { copyStore } from '../../store/postgres/copy.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export default function copy(output: Output, options: CommonOptions & { to: string }): Promise<number> {
  if (!isServer(options.to)) throw badInput('--to must be a postgres:// URL.');
  const [from, to] = [storeLocation(options.store), storeLocation(options.to)];
  if (from === to) throw badInput('--to is the store itself. Name the one to copy with --store.');
  return withStore(from, 'read', async (source) => {
    const target = await connect(to, 'write', 10_000);
    const copied = await copyStore(source, target).finally(() => target.close());
    if ((await source.feed.head()) > copied.entries)
      output.warn('More was sealed meanwhile. Stop whatever writes to it, and run this again before the copy is used.');
    output.result({ from, to, ...copied }, () => [
      `Copied ${plural(copied.added, 'entry', 'entries')} to ${to}, where all ${copied.entries} verify.`,
      `${from} is unchanged, and no erasure in the copy reaches it. Remove it once you have moved.`,
    ]);
    return EXIT.fine;
  });
}
