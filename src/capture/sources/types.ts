import type { Json, JsonObject } from '../../core/json.ts';
import type { Row } from '../../core/run.ts';
import type { Dialect } from './sql.ts';

export interface SourceOptions {
  /** Gives each trial of a suite its own data: a copy for SQLite, a rolled-back transaction for a server. */
  isolate?: boolean;
  /** False keeps only each result's fingerprint and size. Drift then names no rows, and the run cannot be replayed. */
  keepRows?: boolean;
  /** The columns that identify a row, by table, where there is no primary key to go by. */
  keys?: Record<string, string | string[]>;
  /** The column that holds a person's id, by table. `inquest erase --subject` then finds the runs that touched them. */
  subjects?: Record<string, string | string[]>;
}

/** A database as drift and checks see it. */
export interface Source {
  name: string;
  dialect: Dialect;
  options: SourceOptions;
  file?: string;
  /** It is open in another process, which reads the real `file` with that driver's own settings. */
  isRemote?: true;
  /** Runs a recorded read on the real data, in a way that the database guarantees cannot write. */
  read(request: QueryRequest): Promise<Row[]>;
  /** Runs a check's SELECT, unrecorded, on the data of the calling trial: its own where the source is isolated. */
  inspect(request: QueryRequest): Promise<Row[]>;
  /** Runs a write, unrecorded, on the calling trial's isolated data, and gives the rows changed. It refuses real data. */
  rehearse(request: QueryRequest): Promise<number | undefined>;
}

/** The `method` of a query that came through a Python cursor. Its output has the shape of `pg`'s, in any dialect. */
export const CURSOR = 'cursor';

/** The input of a query step. */
export type QueryRequest = {
  sql: string;
  params: Json;
  /** Whatever else shapes the driver's answer. */
  options?: JsonObject;
};
