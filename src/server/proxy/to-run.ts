import { buildRun } from '../../capture/evidence.ts';
import type { RecordedRequest } from '../../capture/http/request.ts';
import type { Recorder } from '../../capture/recorder.ts';
import { object } from '../../capture/wire/fields.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Ending, Message, Run, Step } from '../../core/run.ts';
import { setupOf } from '../../ingest/dialect.ts';
import type { Link } from './link.ts';

/** The calls that belong together. */
export interface Group {
  id: string;
  /** What the agent called it, if anything. */
  name: string | undefined;
  recorder: Recorder;
  links: Link[];
}

/** Closes the group's recorder. The conversation is what each call added to those before it, and then its reply. */
export function groupToRun({ id, name, recorder, links }: Group, settings: JsonObject): Run {
  // A model's selection of a tool is seen, and the tool itself never.
  recorder.remote = { tools: false, models: recorder.steps.some(({ model }) => model) };
  recorder.close();
  const messages: Message[] = [];
  let given = 0;
  for (const [index, link] of links.entries()) {
    const before = links.slice(0, index);
    const isRetry = before.some((earlier) => link.retries(earlier));
    const added = isRetry ? [] : before.some((earlier) => link.continues(earlier)) ? link.news : link.history;
    for (const { role, content } of added) messages.push({ role, content });
    given ||= messages.length;
    const step = link.step as Step;
    // The tools that the provider ran stand under the call.
    for (const each of recorder.steps) if (each === step || each.parent === step.id) each.after = messages.length;
    const reply = step.model?.failure ? undefined : step.model?.choices[0];
    if (reply) messages.push({ role: 'assistant', content: reply.text });
  }
  const calls = recorder.steps.filter(({ model }) => model);
  const run = buildRun(recorder, {
    ...{ id, origin: 'record', name: 'proxy', experiment: null, case: null, category: null, trial: null, code: null },
    ...{ messages, given, settings, vars: {}, threadId: name ?? id, ending: endingOf(calls.at(-1)) },
    setup: setupOf(object((calls[0]?.input as RecordedRequest | undefined)?.body)),
    // The quiet time before it was sealed is not the agent's.
    durationMs: recorder.steps.reduce((latest, { start, end }) => Math.max(latest, end ?? start ?? 0), 0),
  });
  return name === undefined ? run : { ...run, conversation: recorder.options.secrets.redactText(name) };
}

function endingOf(last: Step | undefined): Ending {
  const { failure, choices = [] } = last?.model ?? {};
  if (failure) return { by: 'error', reason: `the last model call failed: ${failure.message}` };
  return { by: choices[0]?.toolCalls.length === 0 ? 'finished' : 'unknown' };
}
