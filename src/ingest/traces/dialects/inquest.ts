import { decode, snapshot } from '../../../core/codec.ts';
import type { Json, JsonObject } from '../../../core/json.ts';
import type { Captured, Message, Run } from '../../../core/run.ts';
import { ownScore } from '../../langfuse/scores.ts';
import { dataAt, listOf, numberAt, objectOf, some, textAt } from '../attributes.ts';
import { asText } from '../messages.ts';
import type { SpanDialect } from '../reading.ts';

const KINDS = ['retrieval', 'handoff', 'event'] as const;
const ROLES = ['system', 'user', 'assistant', 'tool'] as const;
const LOSSES = ['messages', 'output'] as const;

/** What `inquest send` adds to the GenAI conventions, so that a run comes back as it left. */
export const inquest: SpanDialect = {
  name: 'otel-genai',
  mapped: /^inquest\.(step\.|run\.captured$)/,
  read({ attributes, events = [] }) {
    if (attributes['inquest.run.id'] !== undefined)
      return { scores: some(events.flatMap((each) => scoreIn(each.attributes))) };
    const kind = textAt(attributes, 'inquest.step.kind');
    if (kind === undefined) return undefined;
    const cost = numberAt(attributes, 'inquest.step.cost');
    return {
      kind: KINDS.find((each) => each === kind),
      input: exact(textAt(attributes, 'inquest.step.input', 'gen_ai.tool.call.arguments')),
      output: exact(textAt(attributes, 'inquest.step.output', 'gen_ai.tool.call.result')),
      ...(cost !== undefined && { model: { cost } }),
    };
  },
};

/** Values are sent in the encoding of `codec.ts`. Decoding one shows that it is sound. */
function exact(text: string | undefined): Json | undefined {
  try {
    return text === undefined ? undefined : snapshot(decode(JSON.parse(text)));
  } catch {
    return undefined;
  }
}

function scoreIn(fields: JsonObject): NonNullable<ReturnType<typeof ownScore>>[] {
  const field = (key: string): Json => fields[`gen_ai.evaluation.${key}`] ?? null;
  const stated = { outcome: field('score.label'), value: field('score.value') };
  const score = ownScore(stated, asText(field('name')), asText(field('explanation')));
  return score ? [score] : [];
}

/** A sent run states its conversation and what it captured, which for any other trace must be worked out. */
export function restoreSent(
  run: Pick<Run, 'messages' | 'output' | 'steps' | 'captured'>,
  root: JsonObject,
  ofSteps: JsonObject[],
): void {
  if (root['inquest.run.id'] === undefined) return;
  const said = ['input', 'output'].flatMap((side) => listOf(dataAt(root, `gen_ai.${side}.messages`)));
  // Langfuse keeps the attributes of ours, and not always those with the messages.
  if (said.length > 0) {
    run.messages = said.flatMap(messageIn);
    run.output = run.messages.findLast(({ role, content }) => role === 'assistant' && content.trim())?.content ?? '';
    for (const step of run.steps)
      step.after = Math.min(run.messages.length, numberAt(ofSteps[step.id] ?? {}, 'inquest.step.after') ?? 0);
  }
  for (const step of run.steps)
    if (String(ofSteps[step.id]?.['inquest.step.unfinished']) === 'true')
      Object.assign(step, { unfinished: true, output: undefined, end: null });
  // The first span stands for the run itself, and was no step of it.
  if (ofSteps[0] === root)
    run.steps = run.steps
      .slice(1)
      .map((step) => ({ ...step, id: step.id - 1, parent: step.parent ? step.parent - 1 : null }));
  const isWhole = run.steps.length === numberAt(root, 'inquest.run.steps');
  const captured = capturedIn(objectOf(dataAt(root, 'inquest.run.captured')));
  const gaps = [...(captured.gaps ?? []), 'Some of the steps that were sent have not come.'];
  run.captured = isWhole ? captured : { ...captured, gaps, pathIsWhole: undefined };
}

function messageIn(message: Json): Message[] {
  const fields = objectOf(message);
  const role = ROLES.find((each) => each === fields.role);
  const { content, response } = objectOf(listOf(fields.parts)[0]);
  return role ? [{ role, content: asText(content ?? response) }] : [];
}

function capturedIn({ tools, models, gaps, unwrappedTools, pathIsWhole, lost }: JsonObject): Captured {
  return {
    ...{ tools: tools === true, models: models === true, data: false },
    ...(gaps && { gaps: listOf(gaps).map(asText) }),
    ...(unwrappedTools && { unwrappedTools: listOf(unwrappedTools).map(asText) }),
    ...(pathIsWhole === true && { pathIsWhole }),
    ...(lost && { lost: LOSSES.filter((each) => listOf(lost).includes(each)) }),
  };
}
