import { badInput } from '../../core/errors.ts';
import { isServer, storeLocation } from '../../store/location.ts';
import { connect } from '../../store/postgres/backend.ts';
import { grant } from '../../store/postgres/schema.ts';
import { FORMAT_VERSION } from '../../store/sqlite-file.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';

export default async function migrate(output: Output, options: CommonOptions & { grant?: string[] }): Promise<number> {
  const { grant: roles = [] } = options;
  const location = storeLocation(options.store);
  if (!isServer(location)) throw badInput('A store in a folder needs no migration. Give --store a postgres:// URL.');
  const connection = await connect(location, 'write', 10_000);
  try {
    for (const role of roles) await grant(connection, role);
  } finally {
    await connection.close();
  }
  output.result({ store: location, format: FORMAT_VERSION, granted: roles }, () => [
    `${location} is a store of format ${FORMAT_VERSION}.`,
    ...roles.map((role) => `${role} may read it, append and erase, and cannot change the ledger.`),
  ]);
  return EXIT.fine;
}
