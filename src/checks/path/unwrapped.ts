import { isJsonObject, type Json, type JsonObject } from '../../core/json.ts';
import type { Step, ToolSelection } from '../../core/run.ts';

/** What a later request told the model about a tool that it had selected. */
export interface Answer {
  /** When that request started. */
  at: number | null;
  output: Json | undefined;
  failed: boolean;
}

/** `siblings` are all the selections of the same reply. */
export function answerTo(selection: ToolSelection, siblings: ToolSelection[], later: Step[]): Answer | undefined {
  const namesakes = siblings.filter(({ name }) => name === selection.name);
  for (const { model, input, start } of later) {
    if (!model) continue;
    // Gemini's results have no id. They come by name, in the order of the calls, after those of earlier replies.
    const result =
      model.format === 'gemini'
        ? objectsIn(input)
            .map(({ functionResponse }) => functionResponse)
            .filter(isJsonObject)
            .filter(({ name }) => name === selection.name)
            .at(namesakes.indexOf(selection) - namesakes.length)
        : objectsIn(input).findLast((part) => answeredId(part) === selection.id);
    if (!result) continue;
    return { at: start, output: textOf(result.content ?? result.output ?? result.response), failed: !!result.is_error };
  }
  return undefined;
}

export function objectsIn(value: Json | undefined, found: JsonObject[] = []): JsonObject[] {
  if (typeof value !== 'object' || value === null) return found;
  if (!Array.isArray(value)) found.push(value);
  for (const item of Object.values(value)) objectsIn(item, found);
  return found;
}

function answeredId(part: JsonObject): Json | undefined {
  return String(part.type).endsWith('_call_output') ? part.call_id : (part.tool_call_id ?? part.tool_use_id);
}

/** Content comes as text or as a list of parts. */
function textOf(content: Json | undefined): Json | undefined {
  if (!Array.isArray(content)) return content;
  const texts = content.map((part) => (isJsonObject(part) ? part.text : undefined));
  return texts.every((text) => typeof text === 'string') ? texts.join('') : content;
}
