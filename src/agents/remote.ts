import { runEffect } from '../capture/boundary.ts';
import { activeFrame, outside } from '../capture/context.ts';
import type { Recorder } from '../capture/recorder.ts';
import { snapshot } from '../core/codec.ts';
import { badInput } from '../core/errors.ts';
import type { RemoteTurn } from '../core/run.ts';
import type { Agent } from './agent.ts';
import type { TraceOptions } from './traces/options.ts';
import type { TrialTrace } from './traces/trial-trace.ts';
import { offTheClock, Turn } from './turn.ts';

/** One trial's conversation with a remote agent. */
export interface Connection {
  /** Whether the agent reports its tool calls, so that the absence of one proves something. */
  readonly reportsTools: boolean;
  /** Sends the message, once, and resolves when the turn holds the whole reply. */
  send(turn: Turn): Promise<void>;
}

type Connect = (first: Turn, trace: TrialTrace | undefined) => Connection | Promise<Connection>;

interface Thread {
  connection: Connection;
  trace: TrialTrace | undefined;
}

const THREADS = {};

/**
 * An agent whose every turn is one effect, so a replay needs no server, process, browser or key. `request` holds the
 * options that decide what is asked: a replay misses when they change. `connect` is called at a trial's first turn.
 */
export function remoteAgent(name: string, request: object, connect: Connect, traces?: TraceOptions): Agent<object> {
  const asked = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
  const threads = {};
  return async (input) => {
    const frame = activeFrame();
    if (!frame) throw badInput(`agents.${name}() works inside a run. Give it to a suite, or to runCase().`);
    const { recorder } = frame;
    const all = recorder.resource(THREADS, () => {
      const opened = new Set<Thread>();
      recorder.onClose(() => noteCoverage(recorder, opened));
      return opened;
    });
    const own = recorder.resource(threads, () => new Map<string, Thread>());
    const question = snapshot({ message: input.messages.at(-1)?.content ?? '', ...asked });

    const start = { kind: 'remote', name, input: question, writes: true } as const;
    let trace: TrialTrace | undefined;
    try {
      const { text, banner } = await runEffect(frame, start, async (step): Promise<RemoteTurn> => {
        const turn = new Turn(recorder, step, input);
        recorder.onClose(() => {
          step.output ??= snapshot(turn.seen);
        });
        const thread = own.get(input.threadId) ?? (await open(turn, connect, traces));
        own.set(input.threadId, thread);
        all.add(thread);
        trace = thread.trace;
        trace?.begin(turn);
        await thread.connection.send(turn);
        return turn.seen;
      });
      return [text, banner].filter(Boolean).join('\n\n');
    } finally {
      // The spans of a turn that failed may say why.
      if (trace) await outside(() => offTheClock(recorder, async () => trace?.settle()));
      // For the checks between turns.
      if (recorder.open) noteCoverage(recorder, all);
    }
  };
}

async function open(first: Turn, connect: Connect, traces: TraceOptions | undefined): Promise<Thread> {
  const follow = async (options: TraceOptions): Promise<TrialTrace> => {
    const { TrialTrace } = await import('./traces/trial-trace.ts');
    first.recorder.throwIfCancelled();
    const trace = new TrialTrace(first, options);
    await trace.ready();
    return trace;
  };
  const trace = traces && (await offTheClock(first.recorder, () => follow(traces)));
  first.recorder.throwIfCancelled();
  return { connection: await connect(first, trace), trace };
}

function noteCoverage(recorder: Recorder, threads: Set<Thread>): void {
  const each = (covers: (thread: Thread) => boolean | undefined): boolean =>
    threads.size > 0 && [...threads].every(covers);
  // Until a call has come, nothing shows that the process uses the address that it was given.
  const isProxied = threads.size === 1 && recorder.steps.some(({ model, via }) => model && via === 'proxy');
  recorder.remote = {
    tools: each(({ connection, trace }) => connection.reportsTools || trace?.coverage().tools),
    models: isProxied || each(({ trace }) => trace?.coverage().models),
  };
}
