import { isJsonObject, type Json } from '../../core/json.ts';
import type { Run } from '../../core/run.ts';

const HOLDERS = ['setup', 'vars', 'metadata'] as const;

/** What a run says of `field`. A model has several names: the one in the setup, the one asked for, the one that answered. */
export function valuesOf(run: Run, field: string): string[] {
  const holder = HOLDERS.find((name) => field.startsWith(`${name}.`));
  const found = holder
    ? [valueAt(run[holder], field.slice(holder.length + 1))]
    : (builtIn(run, field) ?? HOLDERS.map((name) => valueAt(run[name], field)));
  return [...new Set(found.filter((value) => value !== undefined && typeof value !== 'object').map(String))];
}

function builtIn({ name, setup, code, metadata, steps }: Run, field: string): (Json | undefined)[] | undefined {
  if (field === 'name') return [name];
  if (field === 'version') return [code?.version, code?.commit, setup.version, metadata?.version];
  if (field === 'model') return [setup.model, ...steps.flatMap(({ model }) => [model?.requested, model?.answered])];
  return undefined;
}

/** A dot reaches inside, unless it is part of the key, as in a trace's `service.version`. */
function valueAt(value: Json | undefined, path: string): Json | undefined {
  if (!isJsonObject(value)) return undefined;
  if (Object.hasOwn(value, path)) return value[path];
  const key = Object.keys(value).find((name) => path.startsWith(`${name}.`));
  return key === undefined ? undefined : valueAt(value[key], path.slice(key.length + 1));
}

/** The user and the conversation that a run belongs to. Runs that share one of these are not independent. */
export function tiesOf({ subjects, conversation, harness, metadata, case: caseId }: Run): string[] {
  const ties = {
    user: subjects?.[0] ?? metadata?.user_id ?? metadata?.user,
    conversation: conversation ?? metadata?.conversation_id ?? metadata?.session_id ?? harness?.threadId,
    case: caseId,
  };
  return Object.entries(ties).flatMap(([kind, id]) => (id || id === 0 ? `${kind} ${JSON.stringify(id)}` : []));
}
