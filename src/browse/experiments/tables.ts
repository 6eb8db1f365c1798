// `as_of` is the ledger entry that an answer was worked out at. It holds until one of its two experiments is touched
// after that. `brief` is the part that a list shows. `sheet` names its grid, so that a new one can be written beside it.
export const EXPERIMENT_TABLES = `
  CREATE INDEX runs_in_order ON runs (experiment) WHERE experiment IS NOT NULL;
  CREATE INDEX experiments_of_suite ON experiments (name, origin);
  CREATE TABLE kept (
    key TEXT PRIMARY KEY, experiment TEXT, other TEXT, as_of INTEGER, sheet INTEGER, running TEXT, planned INTEGER,
    rests_until REAL, brief TEXT, answer TEXT
  );
  CREATE TABLE grid (
    sheet INTEGER, layout TEXT, rank INTEGER, name TEXT, category TEXT, troubled INTEGER, flaky INTEGER, checks TEXT,
    row TEXT
  );
  CREATE INDEX grid_in_order ON grid (sheet, layout, rank, troubled, flaky, category, name, checks);`;
