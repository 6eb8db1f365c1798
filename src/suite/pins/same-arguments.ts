import { canonical, isJsonObject, type Json } from '../../core/json.ts';

/** A log holds a call as the model wrote it, `{ "id": 7 }`, while the tool may take it by position, as `find(7)`. */
export function isByPosition(logged: Json, given: Json): boolean {
  if (!isJsonObject(logged) || isJsonObject(given)) return false;
  const values = Object.values(logged);
  return canonical(values.length === 1 ? (values[0] as Json) : values) === canonical(given);
}
