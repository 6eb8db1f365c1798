import {
  assertSchemaCompatibility,
  createPostgresBackend,
  FlowProducer,
  LATEST_SCHEMA_VERSION,
  MIGRATION_ADVISORY_LOCK_KEY,
  PostgresConnection,
  type PostgresPoolConfig,
  PostgresQueueBackend,
  Queue,
  runMigrations,
  SchemaMigrationRequiredError,
  Worker,
} from 'bullmq';
import pg, { type PoolConfig } from 'pg';
import { storeError } from '../store/postgres/connection.ts';
import { poolSettings } from '../store/postgres/settings.ts';
import type { Engine } from './engine.ts';

/** Not BullMQ's default, which an application on the same database may be using. */
const schema = 'inquest_queue';
const POOL_SIZE = 2;

export async function postgresEngine(location: string): Promise<Engine> {
  const settings = await poolSettings(location);
  await prepareQueue(location, settings);
  // BullMQ adds its search path to `options`, and the driver would let the URL's own replace them.
  const url = new URL(settings.connectionString as string);
  const options = url.searchParams.get('options') ?? process.env.PGOPTIONS;
  url.searchParams.delete('options');
  const connection = { ...settings, connectionString: url.href, options, schema, max: POOL_SIZE } as PostgresPoolConfig;
  const shared = new PostgresConnection(connection).setMaxListeners(0);
  await shared.waitUntilReady().catch((error: unknown) => {
    throw storeError(location, error);
  });
  const backend = (name: string) => new PostgresQueueBackend(shared, name, { connection }, false);
  // A queue's own addBulk creates a sequence and temporary tables, which the limited role may not.
  const producer = new FlowProducer({ connection }, backend).on('error', () => undefined);
  // BullMQ's classes are typed by their backend, though all that is used here is common to both.
  return {
    queue: <Data>(name: string) =>
      new Queue(name, { connection, skipMetasUpdate: true }, backend).on(
        'error',
        () => undefined,
      ) as unknown as Queue<Data>,
    worker: (name, work, given) => new Worker(name, work, { ...given, connection }, createPostgresBackend) as never,
    addAll: ({ name: queueName }, jobs) => producer.addBulk(jobs.map((job) => ({ ...job, queueName }))),
    close: () => shared.close(),
  };
}

/** Makes or updates BullMQ's tables, which it does under a lock, and lets `roles` use them. */
export async function prepareQueue(location: string, settings: PoolConfig, roles: string[] = []): Promise<void> {
  const client = new pg.Client(settings).on('error', () => undefined);
  try {
    await client.connect();
    const version = await assertSchemaCompatibility(client, schema).catch((error: unknown) => {
      if (error instanceof SchemaMigrationRequiredError) return 0;
      throw error;
    });
    if (version < LATEST_SCHEMA_VERSION) await runMigrations(client, schema);
    for (const role of roles.map((name) => client.escapeIdentifier(name))) {
      // Statements that are sent together share a transaction, and so the lock.
      await client.query(`
        SELECT pg_advisory_xact_lock(${MIGRATION_ADVISORY_LOCK_KEY}, hashtext('${schema}'));
        GRANT USAGE ON SCHEMA ${schema} TO ${role};
        GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA ${schema} TO ${role};
        REVOKE INSERT, UPDATE, DELETE ON ${schema}.migration FROM ${role};
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA ${schema} TO ${role};
        GRANT EXECUTE ON ALL FUNCTIONS IN SCHEMA ${schema} TO ${role}`);
    }
  } catch (error) {
    throw storeError(location, error);
  } finally {
    await client.end();
  }
}
