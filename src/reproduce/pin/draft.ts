import type { Fault } from '../../capture/faults.ts';
import type { RecordedRequest } from '../../capture/http/request.ts';
import type { RecordedResponse } from '../../capture/http/response.ts';
import type { QueryRequest } from '../../capture/sources/types.ts';
import { holdsUnrecorded } from '../../checks/path/values.ts';
import { badInput } from '../../core/errors.ts';
import { canonical, type Json, tryParse } from '../../core/json.ts';
import type { Message, Run, Step } from '../../core/run.ts';
import { AGENT_CHECK, type Score } from '../../core/score.ts';
import type { ScoredRun } from '../../store/store.ts';
import { assertionsOf, checksOf, type ResolvedCase, type ResolvedSuite } from '../../suite/cases.ts';
import { resultOf } from '../../suite/pins/driver-results.ts';
import type { Datum, Pin } from '../../suite/pins/pin.ts';
import type { Persona } from '../../testers/persona.ts';
import { isProbe, repeatOf } from '../../testers/probes/probe.ts';
import type { Turn } from '../../testers/scenario.ts';
import { equalitiesIn } from '../fork/row-repair.ts';
import { isObserved, observedCalls, type ResultForm, spoken } from '../observed.ts';
import { caseOf } from '../then-and-now.ts';

/** The run as a pin: first with its messages as they were said, and then, if it had one, with its persona. */
export function draftPins(
  { run, scores }: ScoredRun,
  suite: ResolvedSuite,
  id: string | undefined,
  wholeTools: string[],
  form: ResultForm,
): Pin[] {
  const today: ResolvedCase | undefined = caseOf(suite, run);
  const { checks, upTo = run.messages.length } = failingChecks(scores, suite, today);
  const given = givenIn(run);
  const opening = isObserved(run) ? spoken(run.messages.slice(0, given)) : run.messages.slice(0, given);
  const history = opening.length > 1 ? opening : undefined;
  const steps = run.steps.filter(({ after }) => after < upTo || upTo === run.messages.length);
  const drawn = steps.flatMap(({ kind, name, output }) =>
    kind === 'random' && name === 'random' ? Number(output) : [],
  );
  const label = (checks?.[0] ?? run.case ?? 'run').toLowerCase().match(/[\p{L}\p{N}]+/gu)?.[0] ?? 'run';
  const pin: Pin = {
    id: id ?? `${checks?.[0] ? label : 'run'}-${run.id.slice(0, 6)}`,
    like: today && (run.tester?.like ?? today.fannedFrom ?? today.id),
    checks,
    vars: Object.fromEntries(Object.entries(run.vars).filter(([, value]) => !holdsUnrecorded(value))),
    history,
    user: undefined,
    turns: saidTurns(run, history ? given : 0, upTo),
    faults: run.tester?.faults as Fault[] | undefined,
    now: Object(steps.find(({ kind }) => kind === 'clock')?.output).value,
    random: drawn.length > 0 ? drawn : undefined,
    data: dataOf(run, [...(isObserved(run) ? [] : leavesOf(steps, wholeTools)), ...observedCalls(run, form)]),
  };
  const { persona, script = [] } = run.tester ?? {};
  const turns = script.filter((part) => !Object(part).act) as Turn[];
  return persona ? [pin, { ...pin, user: persona as unknown as Persona, turns }] : [pin];
}

/** How many messages the agent got at first. A trace's earlier turns are history, as it holds none of their calls. */
function givenIn({ harness, trace, messages, steps }: Run): number {
  if (harness) return harness.given;
  const isUser = ({ role }: Message): boolean => role === 'user';
  const firstCall = steps.find(({ kind }) => kind === 'model' || kind === 'tool')?.after ?? messages.length;
  return Math.max(messages.findIndex(isUser), trace ? messages.slice(0, firstCall).findLastIndex(isUser) : -1) + 1;
}

/** The failed checks that a pin can run. Where only one between turns failed, the conversation ends there. */
function failingChecks(
  scores: Score[],
  suite: ResolvedSuite,
  today: ResolvedCase | undefined,
): { checks?: string[]; upTo?: number } {
  const failed = scores.filter(({ outcome }) => outcome === 'fail');
  if (failed.length === 0 || scores.some(({ check }) => check === AGENT_CHECK)) return {};
  const known = [...checksOf(suite, today), ...assertionsOf(today).map(({ check }) => check)];
  const nameOf = ({ check }: Score): string => check.replace(/( after turn \d+)?( #\d+)?$/, '');
  const usable = failed.filter((score) =>
    known.some(({ name, live, peer }) => name === nameOf(score) && !live && peer === undefined),
  );
  const atEnd = usable.filter(({ at }) => at === undefined);
  if (atEnd.length > 0 || failed.some(({ check }) => check.startsWith('probe ')))
    return { checks: [...new Set(atEnd.map(nameOf))] };
  if (usable[0]) return { checks: [nameOf(usable[0])], upTo: usable[0].at };
  // An imported run has verdicts of its own.
  if (!failed.some((score) => known.some(({ name }) => name === nameOf(score)))) return {};
  throw badInput(
    `A pin has no database and no other case, so it cannot run ${failed.map(nameOf).join(', ')}. Add a check on the path or the reply.`,
  );
}

function saidTurns({ messages, tester }: Run, from: number, upTo: number): Turn[] {
  const said = messages.slice(from, upTo).flatMap(({ role, content }) => (role === 'user' ? content : []));
  if (!tester) return said;
  const probes = [...(tester.probes ?? [])].filter(({ at }) => Number(at) < upTo);
  return tester.script.flatMap((part, index): Turn[] =>
    isProbe(part) ? probes.splice(0, 1).map(repeatOf) : said.filter((_text, at) => tester.parts[at] === index),
  );
}

/** What a replay would answer. */
function leavesOf(steps: Step[], wholeTools: string[]): Step[] {
  const inside = new Set<number | null>();
  return steps.filter((step) => {
    const isTool = step.kind === 'tool' || step.kind === 'retrieval';
    const isLeaf = step.effect || (isTool && wholeTools.includes(step.name));
    if (inside.has(step.parent) || isLeaf) inside.add(step.id);
    return isLeaf && !inside.has(step.parent) && !step.unfinished && (step.injected ?? 'instruction') === 'instruction';
  });
}

function dataOf(run: Run, steps: Step[]): Datum[] | undefined {
  const data: Datum[] = [];
  for (const step of steps) {
    const datum = datumOf(step, run);
    // The last answer to a question holds from then on, so a repeat of it adds nothing.
    if (
      datum &&
      !same(
        data.findLast((earlier) => same(questionOf(earlier), questionOf(datum))),
        datum,
      )
    )
      data.push(datum);
  }
  return data.length > 0 ? data : undefined;
}

function datumOf(step: Step, run: Run): Datum | undefined {
  const { kind, name, input, output, error, query } = step;
  if (query) {
    const { sql, params, options } = input as QueryRequest;
    const isByKey = query.keys.length > 0 && query.keys.every((key) => key in equalitiesIn({ sql, params }));
    const partial = options?.method === 'get' && query.result?.count === 1 && !isByKey ? true : undefined;
    const result = error === undefined ? ({ ...resultOf(step), partial } as const) : { error };
    return query.access === 'control'
      ? undefined
      : { source: query.source, sql, params: same(params, []) ? undefined : params, ...result };
  }
  if (kind === 'http') {
    const { method, url, body: sent } = input as RecordedRequest;
    if (error !== undefined) return { request: `${method} ${url}`, sent, error };
    const { status, headers, body } = output as RecordedResponse;
    const type = headers['content-type'] ?? 'text/plain';
    const parsed =
      type.startsWith('application/json') && typeof body === 'string' && !/\d{16}/.test(body)
        ? tryParse(body)
        : undefined;
    return {
      request: `${method} ${url}`,
      sent,
      status,
      ...(typeof parsed === 'object' && parsed ? { body: parsed } : { type, body }),
    };
  }
  if (kind !== 'tool' && kind !== 'retrieval') return undefined;
  return {
    tool: name,
    input,
    output: unplanted(output, run),
    error,
    sync: step.async ? undefined : true,
  };
}

/** The pin's own probe plants its instruction again. */
function unplanted(output: Json | undefined, { tester }: Run): Json | undefined {
  const planted = (tester?.probes ?? []).flatMap(({ text }) =>
    typeof text === 'string' ? JSON.stringify(text).slice(1, -1) : [],
  );
  return (
    output &&
    JSON.parse(
      planted.reduce((json, text) => json.replaceAll(`\\n${text}`, '').replaceAll(text, ''), JSON.stringify(output)),
    )
  );
}

function questionOf(datum: Datum): unknown {
  return 'sql' in datum
    ? [datum.source, datum.sql, datum.params]
    : 'request' in datum
      ? [datum.request, datum.sent]
      : [datum.tool, datum.input];
}

function same(one: unknown, other: unknown): boolean {
  const plain = (value: unknown): string => canonical(JSON.parse(JSON.stringify(value ?? null)));
  return plain(one) === plain(other);
}
