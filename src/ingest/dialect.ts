import { snapshot } from '../core/codec.ts';
import type { JsonObject } from '../core/json.ts';
import type { Run } from '../core/run.ts';
import type { Score } from '../core/score.ts';
import type { Entry } from './entry.ts';

export interface ImportedRun {
  format: string;
  /** Without a name of its own, a run is named after its file. */
  run: Omit<Run, 'id' | 'experiment' | 'name'> & { name?: string };
  scores: Score[];
}

export type ScoredRun = Omit<ImportedRun, 'format'>;

export interface Dialect {
  format: string;
  /** Shown to someone whose file no dialect recognises. */
  description: string;
  /** Is given the file's first value, or the first item of it where that is an array. */
  recognises(first: unknown): boolean;
  /** Is given the one value of a JSON file, or each line of a JSON Lines file. */
  read(documents: AsyncIterable<Entry>): AsyncIterable<ScoredRun>;
}

/** A run that claims nothing beyond what the file says. */
export function importedRun(known: Partial<ImportedRun['run']>): ImportedRun['run'] {
  return {
    origin: 'import',
    case: null,
    category: null,
    trial: null,
    startedAt: null,
    durationMs: null,
    code: null,
    setup: {},
    vars: {},
    messages: [],
    output: '',
    steps: [],
    captured: { tools: false, models: false, data: false },
    ending: { by: 'unknown' },
    ...known,
  };
}

/** A snapshot of the fields that have a value. */
export function present(fields: Record<string, unknown>): JsonObject {
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== null);
  return snapshot(Object.fromEntries(given)) as JsonObject;
}

// Named one by one, because credentials are often passed beside them.
const SETTINGS = ['model', 'temperature', 'top_p', 'max_tokens', 'max_completion_tokens', 'reasoning_effort', 'seed'];

export function setupOf(request: Record<string, unknown>): JsonObject {
  return present(Object.fromEntries(SETTINGS.map((name) => [name, request[name]])));
}
