// Suite code that puts the same calls to a bare driver and to a wrapped one. It defines `both()`, which gives
// `{ bare, wrapped }`: each call's answer as text, by the call's name.

const BOTH = `
import { inspect } from 'node:util';
async function both() {
  const answers = { bare: {}, wrapped: {} };
  for (const { label, bare, wrapped } of pairs) {
    for (const [name, call] of Object.entries(calls)) {
      for (const [side, db] of Object.entries({ bare, wrapped })) {
        const answer = await (async () => call(db))().catch((error) => ({ threw: error.code, message: error.message }));
        answers[side][label + ' ' + name] = inspect(answer, { depth: null, sorted: true, maxArrayLength: null });
      }
    }
  }
  return answers;
}
const pairs = [];
for (const [label, open] of Object.entries(openers))
  pairs.push({ label, bare: await open((db) => db), wrapped: await open((db) => source(label, db, { isolate: label.includes('isolated') })) });`;

export const BARE = {
  sqlite: {
    schema: `
      CREATE TABLE kinds (id integer PRIMARY KEY, big integer, ratio real, price decimal(10, 2), words text, bytes blob);
      INSERT INTO kinds VALUES (1, 9007199254740993, 0.1, 0.50, 'é😀', x'00ff'), (2, -9223372036854775808, 9e999, 3, '', x''),
        (3, NULL, NULL, NULL, NULL, NULL)`,
    client: `
import Database from 'better-sqlite3';
const openers = {
  plain: (wrap) => wrap(new Database('shop.db')),
  isolated: (wrap) => wrap(new Database('shop.db')),
  safe: (wrap) => wrap(new Database('shop.db').defaultSafeIntegers()),
};
const all = (db) => db.prepare('SELECT * FROM kinds');
const join = (db) => db.prepare('SELECT *, 1 + 1 AS two FROM orders JOIN users ON users.id = user_id');
const calls = {
  all: (db) => all(db).all(),
  get: (db) => all(db).get(),
  none: (db) => db.prepare('SELECT * FROM kinds WHERE id = ?').get(9),
  iterate: (db) => [...all(db).iterate()],
  raw: (db) => all(db).raw().all(),
  pluck: (db) => all(db).pluck().all(),
  safe: (db) => all(db).safeIntegers().all(),
  columns: (db) => all(db).columns(),
  join: (db) => join(db).all(),
  expand: (db) => join(db).expand().all(),
  named: (db) => db.prepare('SELECT * FROM kinds WHERE big = @big').bind({ big: 9007199254740993n }).all(),
  'left early': (db) => { const rows = all(db).iterate(); return [rows.next(), rows.return(), rows.next(), rows.statement.source]; },
  'bound then changed': (db) => { const given = { id: 1 }; const one = db.prepare('SELECT @id').bind(given); given.id = 2; return one.get(); },
  'bound twice error': (db) => db.prepare('SELECT ?').bind(1).bind(2).get(),
  'bound and given error': (db) => db.prepare('SELECT ?').bind(1).get(2),
  write: (db) => db.transaction(() => db.prepare('UPDATE users SET name = name').run())(),
  returning: (db) => db.prepare('UPDATE kinds SET words = words RETURNING *').all(),
  pragma: (db) => db.pragma('user_version', { simple: true }),
  error: (db) => db.prepare('SELECT * FROM nowhere').all(),
};${BOTH}`,
  },
  postgres: {
    schema: `
      CREATE TABLE kinds (id serial PRIMARY KEY, small smallint, big bigint, single real, ratio float8, price numeric(30, 10),
        flag boolean, words text, bytes bytea, day date, local timestamp, instant timestamptz, clock time, span interval,
        doc json, bin jsonb, list integer[], names text[], uid uuid, place point);
      INSERT INTO kinds VALUES (1, -1, 9007199254740993, 0.1, 1e300, 12345678901234567890.5, true, 'é😀', '\\x00ff', '2024-03-10',
        '2024-03-10 02:30:00.123456', '2024-03-10 02:30:00.123456+05:30', '10:00:00.5', '1 day 2 hours', '{"n": 9007199254740993}',
        '[null]', '{1,NULL}', '{"a,b"}', '6f9619ff-8b86-d011-b42d-00c04fc964ff', '(1,2)');
      INSERT INTO kinds (id, ratio, price, day, instant) VALUES (2, 'NaN', 'NaN', '0044-03-15 BC', 'infinity')`,
    client: `
import pg from 'pg';
const types = { getTypeParser: (id, format) => (id === 20 ? BigInt : pg.types.getTypeParser(id, format)) };
const client = async (db) => { await db.connect(); db.setTypeParser(1700, Number); return db; };
const openers = {
  pool: (wrap) => wrap(new pg.Pool(settings)),
  'pool with types': (wrap) => wrap(new pg.Pool({ ...settings, types })),
  client: (wrap) => client(wrap(new pg.Client(settings))),
  'isolated client': (wrap) => client(wrap(new pg.Client(settings))),
  'isolated pool': (wrap) => wrap(new pg.Pool({ ...settings, types })),
};
const seen = (result) => Array.isArray(result) ? result.map(seen) : [result.command, result.rowCount, result.oid, result.rows, result.fields];
const text = 'SELECT * FROM kinds ORDER BY id';
class Tagged { get text() { return 'SELECT * FROM kinds WHERE id = $1'; } get values() { return [1]; } }
const calls = {
  all: (db) => db.query(text).then(seen),
  callback: (db) => new Promise((done) => db.query(text, [], (error, result) => done(error ?? seen(result)))),
  arrays: (db) => db.query({ text, rowMode: 'array' }).then(seen),
  types: (db) => db.query({ text, types }).then(seen),
  prepared: (db) => db.query({ name: 'one', text: 'SELECT * FROM kinds WHERE big = $1' }, [9007199254740993n]).then(seen),
  params: (db) => db.query('SELECT id FROM kinds WHERE bytes = $1 AND id = ANY($2) AND instant < $3', [Buffer.from([0, 255]), [1], new Date(2e12)]).then(seen),
  tagged: (db) => db.query(new Tagged()).then(seen),
  join: (db) => db.query('SELECT * FROM orders JOIN users ON users.id = user_id ORDER BY 1').then(seen),
  several: (db) => db.query('SELECT 1 AS a; SELECT 2 AS b').then(seen),
  write: (db) => db.query("UPDATE users SET name = name WHERE id = 9 RETURNING id").then(seen),
  transaction: async (db) => {
    const held = 'totalCount' in db ? await db.connect() : db;
    const results = [];
    for (const step of ['BEGIN', 'COMMIT', 'BEGIN', 'SELECT 1 / 0', 'COMMIT']) results.push(await held.query(step).then(seen, (error) => error.code));
    held.release?.();
    return [results, held.escapeLiteral("it's")];
  },
  'values error': (db) => db.query('SELECT 1', 5),
  error: (db) => db.query('SELECT * FROM nowhere'),
};${BOTH}`,
  },
  mysql: {
    schema: `
      SET sql_mode = '';
      CREATE TABLE kinds (id integer PRIMARY KEY, flag tinyint(1), big bigint, huge bigint unsigned, single float, ratio double,
        price decimal(30, 10), words text, bytes blob, bits bit(3), day date, local datetime(6), instant timestamp(3) NULL,
        clock time(2), yr year, doc json, choice enum('a', 'b'), place point);
      INSERT INTO kinds VALUES (1, 1, -9007199254740993, 18446744073709551615, 0.1, 1e300, 12345678901234567890.5, 'é😀', x'00ff', b'101',
        '2024-03-10', '2024-03-10 02:30:00.123456', '2024-11-03 01:30:00.120', '-10:00:00.5', 2024, '{"n": 9007199254740993}', 'b', point(1, 2));
      INSERT INTO kinds (id, big, day, local) VALUES (2, 7, '0000-00-00', '0000-00-00 00:00:00'), (3, NULL, '0044-03-00', '2024-01-01')`,
    client: `
import mysql from 'mysql2/promise';
const typeCast = (field, next) => (field.type === 'TINY' ? field.string() === '1' : field.type === 'BIT' ? field.buffer()?.[0] : next());
const pool = (more) => (wrap) => wrap(mysql.createPool({ ...settings, multipleStatements: true, ...more }));
const openers = {
  pool: pool({}),
  'isolated pool': pool({}),
  connection: async (wrap) => wrap(await mysql.createConnection(settings)),
  'isolated connection': async (wrap) => wrap(await mysql.createConnection(settings)),
  big: pool({ supportBigNumbers: true, timezone: 'Z', compress: true }),
  strings: pool({ supportBigNumbers: true, bigNumberStrings: true, dateStrings: true, jsonStrings: true }),
  numbers: pool({ decimalNumbers: true, dateStrings: ['DATE'], timezone: '+05:30', rowsAsArray: true }),
  cast: pool({ typeCast }),
  uncast: pool({ typeCast: false }),
  'no eval': pool({ disableEval: true }),
};
const described = (field) => Array.isArray(field) ? field.map(described) : [field.name, field.orgName, field.table, field.schema, field.columnType, field.columnLength, field.decimals, field.flags];
const seen = ([rows, fields]) => [rows, fields?.map(described)];
const sql = 'SELECT * FROM kinds ORDER BY id';
const join = 'SELECT * FROM orders JOIN users ON users.id = user_id ORDER BY 1';
class Tagged { get sql() { return 'SELECT * FROM kinds WHERE id = ?'; } get values() { return [1]; } }
const calls = { several: (db) => db.query('SELECT 1 AS a; SELECT 2 AS b').then(seen) };
for (const method of ['query', 'execute']) {
  for (const [name, ...args] of [
    ['all', sql],
    ['arrays', { sql, rowsAsArray: true }],
    ['cast', { sql, typeCast }],
    ['strings', { sql, dateStrings: true, supportBigNumbers: true }],
    ['join', join],
    ['nested', { sql: join, nestTables: true, rowsAsArray: false }],
    ['prefixed', { sql: join, nestTables: '_', rowsAsArray: false }],
    ['named', { sql: 'SELECT id FROM kinds WHERE bytes = :bytes', namedPlaceholders: true }, { bytes: Buffer.from([0, 255]) }],
    ['tagged', new Tagged()],
    ['write', 'UPDATE users SET name = name WHERE id = ?', [9]],
    ['error', 'SELECT * FROM nowhere'],
  ]) calls[method + ' ' + name] = (db) => db[method](...args).then(seen);
}${BOTH}`,
  },
};
