import { expect, test } from 'vitest';
import { boundOf, sqlFacts, withoutLocking } from './sql.ts';

test.for([
  ['SELECT * FROM users', 'read', ['users']],
  ['(SELECT 1 FROM a) UNION (SELECT 1 FROM b)', 'read', ['a', 'b']],
  ['select * from "public"."Users" u, orders as o join items on true', 'read', ['users', 'orders', 'items']],
  ['SELECT * FROM users FOR NO KEY UPDATE', 'read', ['users']],
  ['SELECT "into" FROM users', 'read', ['users']],
  ["SELECT 'delete from x' -- insert into y", 'read', []],
  ['SELECT $body$ ; delete from x $body$', 'read', []],
  ['SELECT extract(year FROM now()), a IS DISTINCT FROM b', 'read', []],
  ['SELECT DISTINCT name FROM users', 'read', ['users']],
  ['SELECT * INTO copy FROM users', 'write', ['copy', 'users']],
  ['WITH gone AS (DELETE FROM users RETURNING *) SELECT 1', 'write', ['users']],
  ['WITH done AS (UPDATE "shop"."users" u SET a = 1 RETURNING *) SELECT 1', 'write', ['users']],
  ['INSERT INTO users VALUES (1) ON CONFLICT (id) DO UPDATE SET id = 2', 'write', ['users']],
  ['SELECT 1; TRUNCATE TABLE users', 'write', ['users']],
  ['CALL tidy()', 'write', []],
  ['BEGIN; SET search_path TO shop', 'control', []],
])('%s is a %s of %j', ([sql, access, tables]) => {
  expect(sqlFacts(sql, 'postgres')).toMatchObject({ access, tables });
});

test.for([
  ['postgres', 'SELECT 1; /* a /* b */ c */ COMMIT', ['select 1', 'commit']],
  ['sqlite', 'SELECT 1; /* a /* b */ COMMIT', ['select 1', 'commit']],
  ['postgres', String.raw`SELECT E'a''b\''; COMMIT`, ["select ''", 'commit']],
  ['postgres', String.raw`SELECT 'a\'; COMMIT`, ["select ''", 'commit']],
  ['postgres', 'SELECT a$b$; COMMIT; SELECT c$b$', ['select a$b$', 'commit', 'select c$b$']],
  ['mysql', String.raw`SELECT 'a\'; COMMIT' # ; COMMIT`, ["select ''"]],
  ['mysql', 'SELECT 1--1, "a;b" FROM `t;`', [`select 1--1, '' from "t"`]],
  ['mysql', '--\nCOMMIT', ['commit']],
  ['mysql', '/*!50000 DELETE FROM t */; /*M! COMMIT */ /* no */', ['delete from t', 'commit']],
])('%s splits %j', ([dialect, sql, statements]) => {
  expect(sqlFacts(sql, dialect).statements).toEqual(statements);
});

test.for([
  ['SELECT * FROM a ORDER\nBY id', true],
  ['SELECT * FROM (SELECT * FROM a ORDER BY id) b', false],
  ['SELECT rank() OVER (ORDER BY id) FROM a', false],
  [`SELECT 'order by', "order by" FROM a`, false],
])('%j is ordered: %s', ([sql, ordered]) => {
  expect(sqlFacts(sql, 'postgres').ordered).toBe(ordered);
});

test.for([
  ['SELECT * FROM a FOR UPDATE', 'SELECT * FROM a '],
  ['SELECT * FROM a for share of a, "B c" nowait;', 'SELECT * FROM a ;'],
  ['SELECT * FROM a FOR UPDATE SKIP LOCKED LIMIT 1 -- next', 'SELECT * FROM a  LIMIT 1 -- next'],
  ['WITH b AS (SELECT * FROM a FOR UPDATE) SELECT * FROM b', 'WITH b AS (SELECT * FROM a ) SELECT * FROM b'],
  ["SELECT '😀' FROM a LOCK IN SHARE MODE", "SELECT '😀' FROM a "],
  ["SELECT * FROM a WHERE b = 'up for update'", "SELECT * FROM a WHERE b = 'up for update'"],
])('%s loses only its locks', ([sql, expected]) => {
  expect(withoutLocking(sql, 'postgres')).toBe(expected);
});

test('going back to a savepoint does not end a transaction', () => {
  const statements = ['start transaction read only', 'end', 'rollback work', 'rollback to savepoint a', 'select 1'];
  expect(statements.map(boundOf)).toEqual(['BEGIN', 'COMMIT', 'ROLLBACK', undefined, undefined]);
});
