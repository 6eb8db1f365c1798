import { prepareQueue } from '../../cluster/postgres-engine.ts';
import { badInput, codeOf, messageOf } from '../../core/errors.ts';
import { isServer, storeLocation } from '../../store/location.ts';
import { connect } from '../../store/postgres/backend.ts';
import { grant, renewFunctions } from '../../store/postgres/schema.ts';
import { poolSettings } from '../../store/postgres/settings.ts';
import { FORMAT_VERSION } from '../../store/sqlite-schema.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';

export default async function migrate(output: Output, options: CommonOptions & { grant?: string[] }): Promise<number> {
  const { grant: roles = [] } = options;
  const location = storeLocation(options.store);
  if (!isServer(location)) throw badInput('A store in a folder needs no migration. Give --store a postgres:// URL.');
  const connection = await connect(location, 'write', 10_000);
  try {
    for (const name of await renewFunctions(connection))
      output.warn(`The function inquest.${name} was replaced. Unless Inquest was upgraded, someone had changed it.`);
    for (const role of roles) await grant(connection, role);
  } finally {
    await connection.close();
  }
  // An owner who was given only the store's schema may not make another, and the store works without the queue.
  await prepareQueue(location, await poolSettings(location), roles).catch((error: Error) => {
    if (codeOf(error.cause) !== '42501') throw error;
    output.warn(
      `The workers' queue was not set up (${messageOf(error.cause)}). Let this role CREATE on the database, or use --queue.`,
    );
  });
  output.result({ store: location, format: FORMAT_VERSION, granted: roles }, () => [
    `${location} is a store of format ${FORMAT_VERSION}.`,
    ...roles.map((role) => `${role} may read it, append and erase, and cannot change the ledger.`),
  ]);
  return EXIT.fine;
}
