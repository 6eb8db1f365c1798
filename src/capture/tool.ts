import { types } from 'node:util';
import { snapshot } from '../core/codec.ts';
import { badInput } from '../core/errors.ts';
import { sha256 } from '../core/hash.ts';
import { isObject } from '../core/json.ts';
import type { Step } from '../core/run.ts';
import { isThenable, runStep } from './boundary.ts';
import { activeFrame, ambient, type Frame, noteStray } from './context.ts';
import { type Fault, faultError, MALFORMED_BODY } from './faults.ts';
import { plantIn } from './plant.ts';
import type { StepStart } from './recorder.ts';

// biome-ignore lint/suspicious/noExplicitAny: `any` lets an unannotated `({ id }) => …` type-check, as `unknown` would not.
type AnyFunction = (...args: any[]) => unknown;

export interface ToolOptions {
  /** Whether the tool changes anything outside the process. A tool that does not say counts as one that does. */
  writes?: boolean;
  /** Replay gives the recorded result instead of running the tool. For tools whose inputs Inquest cannot see. */
  opaque?: boolean;
}

/** Records each call of `fn` as a tool step. The result is called like `fn`, and outside a run it simply calls it. */
export function tool<F extends AnyFunction>(name: string, fn: F, options: ToolOptions = {}): F {
  const { writes = true, opaque = false } = options;
  return wrap({ kind: 'tool', name, writes, ...(opaque ? { effect: true } : {}) }, fn);
}

/** Records each call of `search` with the documents it found. Replay gives those documents back. */
export function retrieval<F extends AnyFunction>(name: string, search: F): F {
  return wrap({ kind: 'retrieval', name, writes: false, effect: true }, search);
}

function wrap<F extends AnyFunction>(start: StepStart, fn: F): F {
  if (typeof start.name !== 'string' || !start.name || typeof fn !== 'function') {
    throw badInput(`${start.kind}() takes a name and then a function, as in ${start.kind}('find', (input) => …).`);
  }
  ambient.tools.add(start.name);
  let hash: string | undefined;
  const code = (): Pick<StepStart, 'code'> => {
    hash ??= sha256(String(fn)).slice(0, 12);
    return start.effect ? {} : { code: hash };
  };
  // A stand-in must give a promise where the tool would. Once it has run that is known; until then its code hints.
  let isAsync: boolean | undefined = types.isAsyncFunction(fn) || undefined;
  const givesPromise = (): boolean => isAsync ?? /\bfetch\(|\bPromise\b|\.then\(/.test(String(fn));
  function wrapped(this: unknown, ...args: unknown[]): unknown {
    const frame = activeFrame();
    if (!frame) {
      noteStray({ what: `${start.kind} ${start.name}`, writes: start.writes === true, tool: start.name });
      return fn.apply(this, args);
    }
    return callTool(frame, { ...start, input: snapshot(inputOf(args)), ...code() }, givesPromise, () => {
      const result = fn.apply(this, args);
      isAsync = isThenable(result);
      return result;
    });
  }
  // Frameworks read a function's name and arity.
  Object.defineProperties(wrapped, { name: { value: fn.name || start.name }, length: { value: fn.length } });
  return wrapped as F;
}

/** One call of a tool or retrieval, unless a fault, a mock or a handler takes its place. */
export function callTool(frame: Frame, start: StepStart, givesPromise: () => boolean, real: () => unknown): unknown {
  const { mocks, injector } = frame.recorder.options;
  const { code: _code, ...replaced } = start;
  const fault = injector?.take(start.name);
  if (fault) return runStep(frame, { ...replaced, effect: true, injected: fault.kind }, faulty(fault, givesPromise()));
  const mock = mocks?.standIn(start.name, givesPromise, ambient.tools);
  const call = mock ?? real;
  const text = injector?.planted(start.name);
  return runStep(frame, mock ? { ...replaced, effect: true, mocked: true } : start, (step) =>
    text === undefined ? call() : planting(step, call(), text),
  );
}

function faulty({ kind }: Fault, isAsync: boolean): () => unknown {
  const fail = (): string => {
    if (kind === 'malformed') return MALFORMED_BODY;
    throw faultError(kind);
  };
  return isAsync ? async () => fail() : fail;
}

function planting(step: Step, result: unknown, text: string): unknown {
  if (isThenable(result)) return result.then((value) => planting(step, value, text));
  const planted = plantIn(result, text);
  if (planted !== result) step.injected = 'instruction';
  return planted;
}

// Agent frameworks pass their own state after the model's arguments. It is large, and differs on every run. Each list
// holds fields that only such a state has together: a caller's own options must stay, or a change to them would match.
const FRAMEWORK_STATES = [
  ['toolCallId'], // AI SDK
  ['toolCall'], // LangChain
  ['configurable'],
  ['callbacks'],
  ['_chatCompletions'], // runTools of openai
  ['toolUseBlock'], // toolRunner of @anthropic-ai/sdk
  ['context', 'usage'], // OpenAI Agents
  ['requestId', 'sendNotification'], // MCP
  ['mastra'],
];

function inputOf([first, ...rest]: unknown[]): unknown {
  const state = rest.findIndex(isFrameworkState);
  const own = (state < 0 ? rest : rest.slice(0, state)).map(withoutSignals);
  while (own.length > 0 && own.at(-1) === undefined) own.pop();
  if (own.length > 0) return [first, ...own];
  return first === undefined ? [] : first;
}

function isFrameworkState(arg: unknown): boolean {
  return isObject(arg) && FRAMEWORK_STATES.some((fields) => fields.every((field) => field in arg));
}

/** A signal says nothing about the call. */
function withoutSignals(arg: unknown): unknown {
  if (arg instanceof AbortSignal) return undefined;
  if (!isObject(arg) || !(arg.signal instanceof AbortSignal || arg.abortSignal instanceof AbortSignal)) return arg;
  const others = Object.entries(arg).filter(([, value]) => !(value instanceof AbortSignal));
  return others.length > 0 ? Object.fromEntries(others) : undefined;
}
