import { badInput, InquestError } from '../../core/errors.ts';
import { quote } from '../../core/text.ts';
import { newerFormat, noStore } from '../sqlite-file.ts';
import { FORMAT_VERSION } from '../sqlite-schema.ts';
import type { Connection, Query } from './connection.ts';
import { FUNCTIONS, key } from './functions.ts';

/** "INQS", as the key of the lock under which the schema is made. */
const MIGRATION_LOCK = 0x494e5153;

// Text cannot hold NUL. A body is JSON, which escapes it, and whatever else users name is kept as UTF-8 bytes.
const TABLES = {
  format: 'version integer NOT NULL',
  ledger:
    'seq bigint PRIMARY KEY, time text NOT NULL, kind text NOT NULL, commitment text NOT NULL, prev text NOT NULL, hash text NOT NULL',
  payloads:
    'seq bigint PRIMARY KEY, kind text NOT NULL, id bytea, parent bigint, case_id bytea, trial bigint, salt text NOT NULL, body text NOT NULL',
  subjects: 'seq bigint NOT NULL, subject bytea NOT NULL',
  inbox:
    'id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, trace text NOT NULL, received bigint NOT NULL, spans text NOT NULL',
};
const UNIQUE_INDEXES = {
  payloads_by_id: `payloads (kind, ${key('id')}) WHERE id IS NOT NULL`,
  payloads_by_trial: `payloads (parent, ${key('case_id')}, trial) WHERE case_id IS NOT NULL`,
};
/** By table: what is always refused, and what an erasure alone may do. */
const GUARDS = {
  ledger: ['UPDATE OR DELETE OR TRUNCATE'],
  payloads: ['DELETE OR TRUNCATE', 'UPDATE'],
  subjects: ['UPDATE OR TRUNCATE', 'DELETE'],
};

// A plan made while the tables were small is kept for the connection's life, so it must not be a scan.
const DEFINITIONS = Object.fromEntries(
  Object.entries(FUNCTIONS).map(([name, { signature, body }]) => [
    name,
    `CREATE OR REPLACE FUNCTION inquest.${name}${signature} LANGUAGE plpgsql SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $body$${body}$body$`,
  ]),
);
const STORED_FUNCTIONS =
  "SELECT proname AS name, prosrc AS body FROM pg_proc WHERE pronamespace = 'inquest'::regnamespace";

const SCHEMA = [
  ...Object.entries(TABLES).map(([name, columns]) => `CREATE TABLE inquest.${name} (${columns})`),
  ...Object.entries(UNIQUE_INDEXES).map(([name, on]) => `CREATE UNIQUE INDEX ${name} ON inquest.${on}`),
  'CREATE INDEX payloads_by_parent ON inquest.payloads (parent, seq) WHERE parent IS NOT NULL',
  "CREATE INDEX payloads_by_kind ON inquest.payloads (kind, seq) WHERE kind NOT IN ('run', 'scores', 'spans')",
  'CREATE INDEX subjects_by_seq ON inquest.subjects (seq)',
  `CREATE INDEX subjects_by_subject ON inquest.subjects (${key('subject')})`,
  'CREATE INDEX inbox_by_trace ON inquest.inbox (trace, received)',
  // The planner's samples of these would be copies that no erasure reaches.
  'ALTER TABLE inquest.payloads ALTER body SET STATISTICS 0, ALTER case_id SET STATISTICS 0, ALTER salt SET STATISTICS 0',
  'ALTER TABLE inquest.subjects ALTER subject SET STATISTICS 0',
  'ALTER TABLE inquest.inbox ALTER spans SET STATISTICS 0',
  'ALTER INDEX inquest.payloads_by_trial ALTER 2 SET STATISTICS 0',
  'ALTER INDEX inquest.subjects_by_subject ALTER 1 SET STATISTICS 0',
  ...Object.values(DEFINITIONS),
  'REVOKE ALL ON ALL FUNCTIONS IN SCHEMA inquest FROM PUBLIC',
  ...Object.entries(GUARDS).flatMap(([table, actions]) =>
    actions.map(
      (action, byRow) =>
        `CREATE TRIGGER guard_${byRow} BEFORE ${action} ON inquest.${table} FOR EACH ${byRow ? 'ROW' : 'STATEMENT'} EXECUTE FUNCTION inquest.refuse()`,
    ),
  ),
  `INSERT INTO inquest.format VALUES (${FORMAT_VERSION})`,
];

/** Makes the schema for a writer, under a lock, as several may start at once. A reader changes nothing. */
export async function prepareSchema(connection: Connection, mayCreate: boolean): Promise<void> {
  const { location } = connection;
  if (await connection.patiently((query) => checkFormat(query, location))) return;
  if (!mayCreate) throw noStore(location);
  await connection.transaction(async (query) => {
    await query('SELECT pg_advisory_xact_lock($1)', MIGRATION_LOCK);
    if (await checkFormat(query, location)) return;
    const [server] = await query<{ encoding: string; hasSchema: boolean }>(
      `SELECT current_setting('server_encoding') AS encoding, EXISTS (SELECT FROM pg_namespace WHERE nspname = 'inquest') AS "hasSchema"`,
    );
    if (server?.encoding !== 'UTF8')
      throw new InquestError(
        'store',
        `The database ${location} is in ${server?.encoding}. Create one with ENCODING 'UTF8'.`,
      );
    await query([...(server.hasSchema ? [] : ['CREATE SCHEMA inquest']), ...SCHEMA].join(';\n'));
  });
}

const RELATIONS = "pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = 'inquest'";

/** False where there is no store yet, true for one that this version can read. */
async function checkFormat(query: Query, location: string): Promise<boolean> {
  const names = (await query<{ relname: string }>(`SELECT relname FROM ${RELATIONS}`)).map(({ relname }) => relname);
  if (names.length === 0) return false;
  const [format] = names.includes('format')
    ? await query<{ version: number }>('SELECT version FROM inquest.format')
    : [];
  if (!format)
    throw new InquestError(
      'store',
      `The schema "inquest" of ${location} is not an Inquest store. Use another database.`,
    );
  if (format.version > FORMAT_VERSION) throw newerFormat(location, format.version);
  return true;
}

/** Replaces the functions that differ from this version's, and names them. Who may call them stays as it is. */
export function renewFunctions(connection: Connection): Promise<string[]> {
  return connection.transaction(async (query) => {
    await query('SELECT pg_advisory_xact_lock($1)', MIGRATION_LOCK);
    const stored = await query<{ name: string; body: string }>(STORED_FUNCTIONS);
    const stale = Object.entries(FUNCTIONS).flatMap(([name, { body }]) =>
      stored.some((found) => found.name === name && found.body !== body) ? name : [],
    );
    for (const name of stale) await query(DEFINITIONS[name] as string);
    return stale;
  });
}

/** Gives a role all that Inquest needs of the store, and takes from it any other way to write to the ledger. */
export function grant(connection: Connection, role: string): Promise<void> {
  return connection.transaction(async (query) => {
    await query('SELECT pg_advisory_xact_lock($1)', MIGRATION_LOCK);
    const [found] = await query<{ name: string; isOwner: boolean; mayGrant: boolean }>(
      `SELECT quote_ident(rolname) AS name, pg_has_role(r.oid, c.relowner, 'MEMBER') OR pg_has_role(r.oid, n.nspowner, 'MEMBER') AS "isOwner",
        pg_has_role(c.relowner, 'USAGE') AS "mayGrant"
      FROM pg_roles r, ${RELATIONS} WHERE rolname = $1 AND c.relname = 'ledger'`,
      role,
    );
    if (!found) throw badInput(`The server has no role ${quote(role)}. Create it first, with CREATE ROLE … LOGIN.`);
    if (!found.mayGrant) throw badInput("Only the store's owner can grant. Connect as the role that made it.");
    if (found.isOwner)
      throw badInput(
        `${quote(role)} is a superuser or owns the store, so nothing can limit it. Make a role for the application.`,
      );
    await query(`
      GRANT USAGE ON SCHEMA inquest TO ${found.name};
      REVOKE ALL ON ALL TABLES IN SCHEMA inquest FROM ${found.name};
      GRANT SELECT ON ALL TABLES IN SCHEMA inquest TO ${found.name};
      GRANT INSERT, DELETE ON inquest.inbox TO ${found.name};
      GRANT EXECUTE ON FUNCTION inquest.append, inquest.erase TO ${found.name}`);
  });
}

/**
 * Where the schema is not as the format says, in a way that could change an answer: a view, rule, policy or child
 * table could show one reader other rows than the next. A trigger that is missing changes no answer.
 */
export async function schemaChanges(connection: Connection): Promise<string[]> {
  const tables = await connection.query<{ name: string; isPlain: boolean; columns: string }>(`
    SELECT c.relname AS name,
      c.relkind = 'r' AND c.relpersistence = 'p' AND NOT c.relrowsecurity
        AND NOT EXISTS (SELECT FROM pg_rewrite WHERE ev_class = c.oid) AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
        AND NOT EXISTS (SELECT FROM pg_trigger t JOIN pg_proc f ON f.oid = t.tgfoid
          WHERE t.tgrelid = c.oid AND NOT t.tgisinternal AND (f.pronamespace, f.proname) != (n.oid, 'refuse')) AS "isPlain",
      (SELECT string_agg(attname || ' ' || format_type(atttypid, atttypmod) || CASE WHEN attcollation IN (0, 100) THEN '' ELSE ' collated' END, ',' ORDER BY attnum)
        FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) AS columns
    FROM ${RELATIONS}`);
  const indexes = await connection.query<{ name: string }>(
    `SELECT c.relname AS name FROM ${RELATIONS} JOIN pg_index i ON i.indexrelid = c.oid WHERE i.indisunique AND i.indisvalid`,
  );
  const functions = await connection.query<{ name: string; body: string }>(STORED_FUNCTIONS);
  return [
    ...Object.entries(TABLES).flatMap(([name, definition]) => {
      const found = tables.find((table) => table.name === name);
      const columns = definition.split(', ').map((column) => column.split(' ', 2).join(' '));
      return found?.isPlain && found.columns === columns.join()
        ? []
        : `the table ${name} ${found ? 'was redefined' : 'is missing'}`;
    }),
    ...['ledger_pkey', 'payloads_pkey', ...Object.keys(UNIQUE_INDEXES)].flatMap((name) =>
      indexes.some((index) => index.name === name) ? [] : `the index ${name} is missing`,
    ),
    ...functions.flatMap(({ name, body }) =>
      FUNCTIONS[name as keyof typeof FUNCTIONS]?.body === body ? [] : `the function ${name} is not part of the format`,
    ),
  ];
}
