import { GENESIS } from '../ledger.ts';

// The ledger is written by these two functions alone, with their owner's rights. The lock is taken and released inside
// the server, so a writer that stalls or dies holds up nobody, and a sequence number is used only by what commits.

/** An index entry has a limit on its size, and an id or a case has none. Short ones stay as they are, for prefixes. */
export const KEY_BYTES = 256;
export const key = (column: string): string =>
  `(CASE WHEN length(${column}) <= ${KEY_BYTES} THEN ${column} ELSE substr(${column}, 1, ${KEY_BYTES}) || sha256(${column}) END)`;

/** It lets readers by, and the application's role can take it only through these functions. */
export const LOCK = 'LOCK TABLE inquest.format IN EXCLUSIVE MODE';
/** Nothing is reported as saved before it is durable, whatever the server's default. */
export const DURABLY = `set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), true)`;

const digest = (text: string): string => `encode(sha256(convert_to(${text}, 'UTF8')), 'hex')`;

/** One array for each column of a batch. `starts` is true at the first payload of each group. */
const BATCH = {
  starts: 'boolean[]',
  kinds: 'text[]',
  ids: 'bytea[]',
  parent_kinds: 'text[]',
  parent_ids: 'bytea[]',
  cases: 'bytea[]',
  trials: 'bigint[]',
  subject_lists: 'text[]',
  salts: 'text[]',
  bodies: 'text[]',
};
const COLUMNS = Object.keys(BATCH).join(', ');
const PARAMETERS = Object.entries(BATCH)
  .map((parameter) => parameter.join(' '))
  .join(', ');

// The hashes are those of `ledger.ts`, against which `verify` checks them. A retry finds its own payloads by their salts.
const APPEND = `
DECLARE
  head_seq bigint; head_time text; head_hash text; committed text;
  given record; above record; parent_seq bigint; passing boolean; stored boolean[] := '{}'; groups integer := 0;
BEGIN
  PERFORM ${DURABLY};
  ${LOCK};
  SELECT l.seq, l.time, l.hash INTO head_seq, head_time, head_hash FROM inquest.ledger l ORDER BY l.seq DESC LIMIT 1;
  head_seq := coalesce(head_seq, 0);
  head_hash := coalesce(head_hash, '${GENESIS.hash}');
  head_time := greatest(head_time COLLATE "C", to_char(clock_timestamp() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'));
  FOR given IN SELECT * FROM unnest(${COLUMNS})
    AS batch(is_first, kind, id, parent_kind, parent_id, case_id, trial, subjects, salt, body)
  LOOP
    IF given.is_first THEN groups := groups + 1; stored[groups] := true; passing := false; END IF;
    CONTINUE WHEN passing;
    parent_seq := NULL;
    IF given.parent_kind IS NOT NULL THEN
      SELECT p.seq, p.salt INTO above FROM inquest.payloads p
        WHERE p.kind = given.parent_kind AND ${key('p.id')} = ${key('given.parent_id')} AND p.id IS NOT NULL;
      IF NOT FOUND OR (above.salt = '' AND given.parent_kind != 'run') THEN
        RAISE '% %', given.parent_kind, encode(given.parent_id, 'escape') USING ERRCODE = CASE WHEN FOUND THEN 'IQ410' ELSE 'IQ404' END;
      END IF;
      IF above.salt = '' THEN stored[groups] := false; passing := true; CONTINUE; END IF;
      parent_seq := above.seq;
    END IF;
    IF is_retry AND given.is_first THEN
      IF given.id IS NULL THEN
        passing := EXISTS (SELECT FROM inquest.payloads p WHERE p.parent = parent_seq AND p.salt = given.salt);
      ELSE
        passing := EXISTS (SELECT FROM inquest.payloads p
          WHERE p.kind = given.kind AND ${key('p.id')} = ${key('given.id')} AND p.id IS NOT NULL AND p.salt = given.salt);
      END IF;
      CONTINUE WHEN passing;
    END IF;
    INSERT INTO inquest.payloads
      VALUES (head_seq + 1, given.kind, given.id, parent_seq, given.case_id, given.trial, given.salt, given.body)
      ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN stored[groups] := false; passing := true; CONTINUE; END IF;
    head_seq := head_seq + 1;
    IF given.subjects IS NOT NULL THEN
      INSERT INTO inquest.subjects SELECT head_seq, decode(hex, 'hex') FROM json_array_elements_text(given.subjects::json) hex;
    END IF;
    committed := ${digest('given.salt || chr(10) || given.body')};
    INSERT INTO inquest.ledger VALUES (head_seq, head_time, given.kind, committed, head_hash,
      ${digest("concat_ws(chr(10), 'inquest-ledger-1', head_seq, head_time, given.kind, committed, head_hash)")})
      RETURNING hash INTO head_hash;
  END LOOP;
  RETURN to_json(stored);
END`;

// The batch ends with the erasure. Only the payloads that it lists can be blanked, so none goes without a record.
// Its escapes are dropped before it is parsed, as PostgreSQL refuses those of NUL and of half a surrogate pair.
const ERASE = `
DECLARE
  listed bigint[] := ARRAY(SELECT json_array_elements_text((regexp_replace(bodies[cardinality(bodies)], '\\\\.', '', 'g')::json) -> 'entries')::bigint);
BEGIN
  ${LOCK};
  IF EXISTS (SELECT FROM inquest.payloads p WHERE p.kind = 'erasure' AND ${key('p.id')} = ids[cardinality(ids)] AND p.id IS NOT NULL) THEN
    RETURN is_retry;
  END IF;
  IF kinds[cardinality(kinds)] != 'erasure'
    OR EXISTS (SELECT FROM unnest(listed) AS chosen(seq) JOIN inquest.payloads p USING (seq) WHERE p.salt = '')
    OR EXISTS (SELECT p.seq FROM unnest(listed) AS chosen(seq) JOIN inquest.payloads p ON p.parent = chosen.seq
      WHERE p.salt != '' EXCEPT SELECT unnest(listed))
  THEN RETURN false; END IF;
  PERFORM inquest.append(${COLUMNS}, false);
  IF NOT EXISTS (SELECT FROM inquest.payloads p WHERE p.kind = 'erasure' AND ${key('p.id')} = ids[cardinality(ids)]
    AND p.id IS NOT NULL AND p.body = bodies[cardinality(bodies)])
  THEN RAISE 'the erasure was not sealed'; END IF;
  PERFORM set_config('inquest.erasing', 'on', true);
  UPDATE inquest.payloads p SET id = CASE WHEN nameless.seq IS NULL THEN p.id END, case_id = NULL, salt = '', body = ''
    FROM unnest(listed) AS chosen(seq) LEFT JOIN unnest(losing_ids) AS nameless(seq) USING (seq) WHERE p.seq = chosen.seq;
  DELETE FROM inquest.subjects s USING unnest(listed) AS chosen(seq) WHERE s.seq = chosen.seq;
  PERFORM set_config('inquest.erasing', '', true);
  RETURN true;
END`;

// It keeps even the owner from a slip. An owner who means to can drop it, and then `verify` shows what was changed.
const REFUSE = `
BEGIN
  IF TG_LEVEL = 'ROW' AND current_setting('inquest.erasing', true) = 'on' THEN
    IF TG_TABLE_NAME = 'subjects' THEN RETURN OLD; END IF;
    IF NEW.salt = '' AND NEW.body = '' AND OLD.kind != 'erasure' THEN RETURN NEW; END IF;
  END IF;
  RAISE '% is append-only', TG_TABLE_NAME;
END`;

export const FUNCTIONS = {
  append: { signature: `(${PARAMETERS}, is_retry boolean) RETURNS json SECURITY DEFINER`, body: APPEND },
  erase: {
    signature: `(${PARAMETERS}, is_retry boolean, losing_ids bigint[]) RETURNS boolean SECURITY DEFINER`,
    body: ERASE,
  },
  refuse: { signature: '() RETURNS trigger', body: REFUSE },
};
