import type { QueryRequest } from '../capture/sources/types.ts';
import { preview } from '../core/difference.ts';
import { type Replayable, replayable } from '../core/replayable.ts';
import { type CodeSnapshot, type Ending, fullSetup, type RemoteTurn, type Run, type Step } from '../core/run.ts';
import { outcomeOf } from '../core/score.ts';
import { clip, plural, printable, quote } from '../core/text.ts';
import { inputTokens, totalUsage } from '../core/usage.ts';
import type { ScoredRun } from '../store/store.ts';
import { badge, colour, duration, scoreLine, usageLine } from './style.ts';

export interface RunView extends ScoredRun {
  code: CodeSnapshot | undefined;
  /** Earlier tries at the same trial. */
  attempts: Run[];
  /** The newest revision of its trace, where that is a later one. */
  replacedBy?: string;
}

const REPLAYABLE: Record<Replayable, string> = {
  full: 'fully',
  partial: 'only as far as its gaps allow',
  'model-calls': 'model calls only',
  observed: 'no, only observed',
};

export function runDocument({ run, scores, code, attempts, replacedBy }: RunView): object {
  const { harness, ...rest } = run;
  return {
    ...rest,
    outcome: outcomeOf(scores),
    replayable: replayable(run),
    ...(replacedBy && { replacedBy }),
    threadId: harness?.threadId ?? null,
    code: code ?? run.code,
    setup: fullSetup(run),
    data: run.steps.flatMap(({ id, query, input }) => {
      if (!query?.result || query.access !== 'read') return [];
      const { sql, params } = input as QueryRequest;
      return { step: id, source: query.source, query: sql, params, keys: query.keys, ...query.result };
    }),
    usage: totalUsage(run),
    scores,
    attempts: attempts.map(({ id, ending }) => ({ id, ending })),
  };
}

export function runText({ run, scores, attempts, replacedBy }: RunView): string[] {
  const place = run.case === null ? '' : ` › ${run.case}, trial ${run.trial}`;
  const when = [run.startedAt, run.durationMs === null ? null : `took ${duration(run.durationMs)}`]
    .filter(Boolean)
    .join(', ');
  const field = (name: string, value: string | null): string[] =>
    value ? [`${colour.dim(name.padEnd(11))}${value}`] : [];
  const fields = (value: object): string | null =>
    Object.keys(value).length > 0 ? preview(value as never, 200) : null;
  return [
    `${badge(outcomeOf(scores))} run ${clip(run.id)}  ${colour.bold(clip(run.name + place))}`,
    ...field('experiment', run.experiment),
    ...field('fork of', run.forkOf ?? null),
    ...field('trace', run.trace ? `${clip(run.trace.id)}, revision ${run.trace.revision}` : null),
    ...field('replaced', replacedBy ? colour.yellow(`by ${clip(replacedBy)}, as more spans came`) : null),
    ...field('thread', run.conversation ? `conversation ${clip(run.conversation)}` : null),
    ...field('started', when),
    ...field('code', codeLine(run)),
    ...field('setup', fields(fullSetup(run))),
    ...field('vars', fields(run.vars)),
    ...field('persona', run.tester?.persona ? preview(run.tester.persona, 200) : null),
    ...(run.tester?.faults ?? []).flatMap((fault) => field('fault', preview(fault, 200))),
    ...(run.tester?.rejected ?? []).flatMap(({ text, why }) => field('withheld', `${quote(text)} ${why}`)),
    ...field('usage', usageLine(totalUsage(run))),
    ...field('replayable', REPLAYABLE[replayable(run)]),
    ...field(
      'delivery',
      run.redelivered
        ? `${run.redelivered + 1}: a worker was lost with this trial, and may already have written`
        : null,
    ),
    ...attempts.flatMap(({ id, ending }) => field('attempt', `${id} ${clip(ending.reason ?? ending.by)}`)),
    ...field(
      'missing',
      run.captured.lost ? `the trace does not hold its ${run.captured.lost.join(' or ')} in full` : null,
    ),
    ...(run.captured.gaps ?? []).flatMap((gap) => field('gap', clip(gap, 300))),
    '',
    ...conversation(run),
    ...(run.ending.reason
      ? [`${colour.bold('ended'.padEnd(11))}${endedBy(run.ending)}: ${clip(run.ending.reason, 400)}`]
      : []),
    ...(run.ending.stack?.split('\n') ?? [])
      .filter((line) => /^\s+at /.test(line))
      .slice(0, 3)
      .map((line) => colour.dim(`${' '.repeat(11)}${clip(line, 200)}`)),
    '',
    ...(scores.length > 0 ? scores.map(scoreLine) : ['No check has scored this run.']),
  ];
}

function endedBy({ by, who }: Ending): string {
  return by === 'finished' && who ? `by the ${who}` : by;
}

function codeLine({ code }: Run): string | null {
  if (!code) return null;
  if (code.commit) return `commit ${code.commit.slice(0, 12)}${code.dirty ? ' with uncommitted changes' : ''}`;
  return code.version === undefined ? `files ${code.hash?.slice(0, 12)} (not in git)` : clip(code.version);
}

/** Each message, with the steps that followed it as a tree. */
function conversation(run: Run): string[] {
  const { messages, steps } = run;
  const children = new Map<string, Step[]>();
  const listed = worthListing(run);
  for (const step of listed) {
    const key = step.parent === null ? `after ${step.after}` : `under ${step.parent}`;
    children.get(key)?.push(step) ?? children.set(key, [step]);
  }
  const indent = ' '.repeat(11);
  const tree = (key: string, prefix: string): string[] =>
    (children.get(key) ?? []).flatMap((step, index, { length }) => [
      `${prefix}${colour.dim(index === length - 1 ? '└─' : '├─')} ${colour.dim(String(step.id))} ${stepLine(step, steps[step.parent ?? -1])}`,
      ...tree(`under ${step.id}`, prefix + colour.dim(index === length - 1 ? '   ' : '│  ')),
    ]);
  const said = messages.flatMap(({ role, content }, index) => {
    const text =
      role === 'system' || role === 'tool' ? clip(content, 100) : printable(content).replaceAll('\n', `\n${indent}`);
    // An imported tool result is already shown by its step.
    const shown = content !== '' && (role !== 'tool' || !steps.some(({ kind }) => kind === 'tool'));
    return [...(shown ? [colour.bold(role.padEnd(11)) + text] : []), ...tree(`after ${index + 1}`, indent)];
  });
  const hidden = steps.length - listed.length;
  const note = hidden > 0 ? [colour.dim(`${indent}Not shown: ${plural(hidden, 'empty span')}. --json lists all.`)] : [];
  return [...tree('after 0', indent), ...said, ...note];
}

/** In a long trace, the spans of servers and HTTP clients would bury the agent's own steps. */
function worthListing({ origin, steps }: Run): Step[] {
  if (origin !== 'import' || steps.length <= 30) return steps;
  const kept = new Set<number | null>();
  for (const { id, parent, kind, input, error, model } of steps.toReversed())
    if (kept.has(id) || kind !== 'span' || (input ?? error ?? model) !== undefined) kept.add(id).add(parent);
  return kept.size > 0 ? steps.filter(({ id }) => kept.has(id)) : steps;
}

function stepLine(step: Step, parent: Step | undefined): string {
  // A remote agent's report of a tool call has no duration.
  const isInstant = step.kind === 'event' || (step.kind === 'tool' && parent?.kind === 'remote' && !step.via);
  const took =
    step.start !== null && step.end !== null && !isInstant ? colour.dim(` ${duration(step.end - step.start)}`) : '';
  const failure = step.error !== undefined ? preview(step.error) : step.model?.failure?.message;
  const result = step.unfinished
    ? colour.yellow(' unfinished')
    : failure
      ? colour.red(` failed: ${clip(failure)}`)
      : resultOf(step);
  return `${colour.cyan(step.kind)} ${clip(step.name, 60)}${questionOf(step)}${result}${turnOf(step)}${took}`;
}

/** What a remote turn brought, also if it failed or hung. */
function turnOf({ kind, output, error, unfinished }: Step): string {
  const { text, arrivals, banner, log } = Object(output) as Partial<RemoteTurn>;
  if (kind !== 'remote' || !arrivals) return '';
  const [first] = arrivals;
  const cutShort = unfinished || error !== undefined;
  const said = cutShort ? `, with ${text ? quote(text, 80) : 'no text'} so far` : ` → ${quote(text ?? '', 50)}`;
  const shown = banner ? colour.red(`, error banner ${quote(banner, 60)}`) : '';
  const logged = unfinished && log ? `, last output ${quote(log.slice(-100))}` : '';
  const pace = first ? `, ${plural(arrivals.length, 'piece')}, first after ${duration(first[0])}` : '';
  return said + shown + logged + colour.dim(pace + (unfinished ? '' : ','));
}

function questionOf({ kind, input, model }: Step): string {
  if (model)
    return model.answered && model.answered !== (model.requested ?? model.answered)
      ? ` (answered by ${clip(model.answered, 60)})`
      : '';
  if (input === undefined || kind === 'http' || kind === 'remote') return '';
  if (kind !== 'query') return ` ${preview(input, 80)}`;
  const { sql, params } = input as QueryRequest;
  return `: ${clip(sql, 90)}${preview(params) === '[]' ? '' : ` ${preview(params, 50)}`}`;
}

function resultOf({ kind, output, model, query }: Step): string {
  if (model) {
    const [choice] = model.choices;
    const calls = choice?.toolCalls.map(({ name }) => name).join(', ');
    const tokens = model.usage ? `, ${inputTokens(model.usage)}+${model.usage.output} tokens` : '';
    const first = model.firstTokenMs === null ? '' : `, first token ${duration(model.firstTokenMs)}`;
    return ` → ${calls ? `selects ${clip(calls)}` : quote(choice?.text ?? '', 50)}${colour.dim(`${tokens}${first},`)}`;
  }
  if (query?.access === 'write') return query.changes === undefined ? '' : ` → ${plural(query.changes, 'row')} written`;
  if (query) return query.result ? ` → ${plural(query.result.count, 'row')}` : '';
  if (kind === 'http') return ` → ${Object(output).status}`;
  return output === undefined || ['span', 'handoff', 'remote'].includes(kind) ? '' : ` → ${preview(output, 60)}`;
}
