// What a recorder in another language says of its steps, and what it is told. docs/python-protocol.md describes it.
import type { Json } from '../../core/json.ts';
import type { SourceOptions } from '../sources/types.ts';

export const PROTOCOL_VERSION = 1;

type Place = { type: 'begin'; id: number; parent: number | null };
export type HeaderList = [name: string, value: string][];

export type BeginScope = Place & {
  kind: 'span' | 'handoff' | 'event' | 'clock' | 'random';
  name: string;
  input?: Json;
};
export type BeginTool = Place & {
  kind: 'tool' | 'retrieval';
  name: string;
  input: Json;
  writes: boolean;
  opaque: boolean;
  code: string;
};
export type BeginQuery = Place & { kind: 'query'; name: string; sql: string; params: Json; connection: number };
export type BeginRequest = Place & { kind: 'http'; method: string; url: string; headers: HeaderList; body: string };
export type Begin = BeginScope | BeginTool | BeginQuery | BeginRequest;

/** Rows as the database gave them: for PostgreSQL its text and type ids, for SQLite its values and declared types. */
export interface ReportedTable {
  columns: string[];
  types: (string | number)[];
  primary: number[];
  values: Json[][];
}

export interface End {
  type: 'end';
  id: number;
  output?: Json;
  types?: Json;
  error?: Json;
  table?: ReportedTable;
  changes?: number;
  /** The agent closed a response before its end. */
  cancelled?: boolean;
}

export type Head = { type: 'head'; id: number; status: number; statusText: string; headers: HeaderList };

export type StepMessage =
  | Begin
  | End
  | Head
  | { type: 'chunk'; id: number; data: string }
  | { type: 'read'; id: number }
  | { type: 'gap'; parent: number | null; text: string; mayHidePath: boolean }
  | { type: 'guard'; parent: number | null; what: string; file?: 'append' | 'write' | 'temporary' };

export type Verdict =
  | { do: 'run'; draw?: number; relay?: true; isolated?: boolean }
  | { do: 'return'; output?: Json; types?: Json }
  | { do: 'raise'; error: Json }
  | { do: 'drop' }
  | ({ do: 'respond' } & Omit<Head, 'type' | 'id'>)
  | { do: 'chunk'; data: string };

export type Tell = (verdict: Verdict) => void;

export interface SourceDeclaration {
  name: string;
  dialect: 'sqlite' | 'postgres';
  file?: string;
  options: SourceOptions;
}
