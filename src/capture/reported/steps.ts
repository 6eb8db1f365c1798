import { decode, snapshot, verbatim } from '../../core/codec.ts';
import { badInput, InquestError } from '../../core/errors.ts';
import type { Step } from '../../core/run.ts';
import { runEffect, runStep } from '../boundary.ts';
import type { Frame } from '../context.ts';
import type { Recorder } from '../recorder.ts';
import { isIsolated, recordQuery } from '../sources/query.ts';
import { CURSOR, type Source } from '../sources/types.ts';
import { callTool } from '../tool.ts';
import { ReportedExchange } from './exchange.ts';
import type { Begin, BeginQuery, End, StepMessage, Tell, Verdict } from './protocol.ts';
import { exactTable } from './table.ts';

const DEADLOCK = '40P01';

/** Tells the other process to do the work, and resolves when it reports how that ended. */
type Perform = (verdict?: Verdict) => Promise<End>;

/** Puts the steps that another process reports through the effect boundary, as if they were this one's. */
export class ReportedSteps {
  /** The place of the steps that have no parent. */
  root: Frame;
  private readonly recorder: Recorder;
  private readonly sources: ReadonlyMap<string, Source>;
  private readonly frames = new Map<number | null, Frame>();
  private readonly running = new Map<number, (end: End) => Promise<Verdict>>();
  private readonly exchanges = new Map<number, ReportedExchange>();

  constructor(root: Frame, sources: ReadonlyMap<string, Source>) {
    this.root = root;
    this.recorder = root.recorder;
    this.sources = sources;
  }

  /** Resolves once the next message may follow. A verdict can come later: a recorded answer waits for its turn. */
  async receive(message: StepMessage, tell: Tell): Promise<void> {
    try {
      this.recorder.throwIfCancelled();
      if (!this.recorder.open) throw new InquestError('run-ended', 'The trial is over.');
      await this.follow(message, tell);
    } catch (error) {
      tell({ do: 'raise', error: snapshot(error) });
    }
  }

  private follow(message: StepMessage, tell: Tell): unknown {
    switch (message.type) {
      case 'begin':
        return this.begin(message, tell);
      case 'end':
        return this.end(message, tell);
      case 'head':
        return this.exchange(message.id).head(message);
      case 'chunk':
        return this.exchange(message.id).chunk(message.data);
      case 'read':
        return void this.exchange(message.id).read(tell);
      case 'guard':
        return tell(this.guard(message));
      case 'gap': {
        // Outside a tool, what went unseen may be a model call, and with it the tools that the model chose.
        const kind = this.frameOf(message.parent).step?.kind;
        const hidesPath = message.mayHidePath && kind !== 'tool' && kind !== 'retrieval';
        return this.recorder.gap(message.text, { hidesPath });
      }
    }
  }

  private begin(message: Begin, tell: Tell): void {
    const { recorder } = this;
    const { id } = message;
    const frame = this.frameOf(message.parent);
    if (message.kind === 'http') return void this.exchanges.set(id, new ReportedExchange(frame, message, tell));

    const index = recorder.steps.length;
    let finish: ((end: End) => void) | undefined;
    const perform: Perform = (verdict = { do: 'run' }) =>
      new Promise((resolve) => {
        finish = resolve;
        tell(verdict);
      });
    const thrown = (async () => void (await this.start(frame, message, perform)))().catch(snapshot);
    const step = recorder.steps[index];
    this.frames.set(id, step ? { recorder, step } : frame);
    const verdict = async (end?: End): Promise<Verdict> => {
      const error = await thrown;
      if (!step || step.end === null) return { do: 'raise', error: error ?? snapshot(new Error('The trial is over.')) };
      return verdictOn(step, end);
    };
    if (!finish) return void verdict().then(tell);
    this.running.set(id, (end) => {
      finish?.(end);
      return verdict(end);
    });
  }

  private async end(message: End, tell: Tell): Promise<void> {
    if (this.exchanges.has(message.id)) return this.exchange(message.id).end(message);
    const finish = this.running.get(message.id);
    if (!finish) throw badInput(`Step ${message.id} is not under way.`);
    this.running.delete(message.id);
    tell(await finish(message));
  }

  private start(frame: Frame, message: Exclude<Begin, { kind: 'http' }>, perform: Perform): unknown {
    if (message.kind === 'query') return this.query(frame, message, perform);
    const { kind, name, input } = message;
    const { injector, random } = this.recorder.options;
    if (message.kind === 'tool' || message.kind === 'retrieval') {
      const { writes, opaque, code } = message;
      const start = { kind, name, input, writes, ...(opaque ? ({ effect: true } as const) : { code }) };
      const work = () => perform().then((end) => resultOf(end, injector?.planted(name) ? decode : verbatim));
      return callTool(frame, start, () => true, work);
    }
    const start = { kind, name, ...(input !== undefined && { input }) };
    if (kind !== 'clock' && kind !== 'random') return runStep(frame, start, () => perform().then(resultOf));
    const draw = (): number | undefined => (name === 'random' ? random?.() : undefined);
    return runEffect(frame, start, () => perform({ do: 'run', draw: draw() }).then(resultOf));
  }

  private query(frame: Frame, { name, sql, params, connection }: BeginQuery, perform: Perform): unknown {
    const source = this.sources.get(name);
    if (!source) throw badInput(`No source named "${name}" was declared.`);
    const { dialect } = source;
    const isolated = isIsolated(frame, source);
    return recordQuery(
      frame,
      source,
      { sql, params, options: { method: CURSOR } },
      async (report) => {
        const end = await perform({ do: 'run', isolated });
        if (isolated && Object(end.error).value?.code === DEADLOCK) this.recorder.collide(name);
        return report({
          result: resultOf(end),
          table: end.table && exactTable(end.table, dialect),
          changes: end.changes,
        });
      },
      dialect === 'sqlite' ? undefined : { dialect, connection },
    );
  }

  /** The rules of `guards.ts`, for what the other process is about to do for real. Throws to refuse it. */
  private guard({ parent, what, file }: Extract<StepMessage, { type: 'guard' }>): Verdict {
    const { handler } = this.recorder.options;
    const { step } = this.frameOf(parent);
    if (!handler) return { do: 'run' };
    if (file) {
      const tools = handler.toolsAround(step);
      if (tools.length > 0 ? !tools.some(({ writes }) => writes) : file === 'temporary') return { do: 'run' };
      if (tools.length === 0 || file === 'append') {
        handler.notes.add('what the agent wrote to files was dropped');
        return { do: 'drop' };
      }
    }
    handler.unrecordable(step, what);
    return { do: 'run' };
  }

  private frameOf(id: number | null): Frame {
    return this.frames.get(id) ?? this.root;
  }

  private exchange(id: number): ReportedExchange {
    const exchange = this.exchanges.get(id);
    if (!exchange) throw badInput(`Step ${id} is not an HTTP call.`);
    return exchange;
  }
}

function resultOf({ output, error }: End, revive: typeof decode = verbatim): unknown {
  if (error !== undefined) throw verbatim(error);
  return output === undefined ? undefined : revive(output);
}

/** `run` where the step's result is the one that the process reported, so that it can keep its own objects. */
function verdictOn(step: Step, end: End | undefined): Verdict {
  const isOwn = end !== undefined && step.output === end.output && step.error === end.error;
  if (end?.types && (isOwn || step.injected === 'instruction')) step.types = end.types;
  if (isOwn) return { do: 'run' };
  if (step.error !== undefined) return { do: 'raise', error: step.error };
  return { do: 'return', output: step.output, types: step.types };
}
