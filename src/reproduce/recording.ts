import type { RecordedRequest } from '../capture/http/request.ts';
import { type Difference, differences } from '../core/difference.ts';
import { sha256 } from '../core/hash.ts';
import { canonical, isJsonObject, type Json, mapValues } from '../core/json.ts';
import type { Step } from '../core/run.ts';
import type { Normaliser } from './volatile.ts';

/** Where a step stands and what it asks, with the volatile parts taken out. */
export interface Identity {
  /** Hashes its own content and that of every step above it. */
  path: string;
  content: string;
}

/** A run's steps, found by identity. Each answers once; equal ones answer in their recorded sequence. */
export class Recording {
  readonly steps: readonly Step[];
  /** The steps that a replay reaches: all but those inside an effect. */
  readonly reachable: Step[] = [];
  private readonly normaliser: Normaliser;
  private readonly queues = new Map<string, Step[]>();
  private readonly used = new Set<Step>();

  constructor(steps: readonly Step[], normaliser: Normaliser) {
    this.steps = steps;
    this.normaliser = normaliser;
    const paths = new Map<number | null, string>([[null, '']]);
    for (const step of steps) {
      const above = paths.get(step.parent);
      if (above === undefined) continue;
      const { path, content } = this.identify(step, above);
      if (!step.effect) paths.set(step.id, path);
      this.reachable.push(step);
      for (const key of [path, content]) this.queues.get(key)?.push(step) ?? this.queues.set(key, [step]);
    }
  }

  identify(step: Step, parentPath: string): Identity {
    const content = sha256(canonical(this.question(step)));
    return { path: sha256(`${parentPath}/${content}`), content };
  }

  /** The next unused step with this path or content. */
  take(key: string): Step | undefined {
    const step = this.queues.get(key)?.find((candidate) => !this.used.has(candidate));
    if (step) this.used.add(step);
    return step;
  }

  isUsed(step: Step): boolean {
    return this.used.has(step);
  }

  /** For a step that answers by its place, not by its identity. */
  use(step: Step): void {
    this.used.add(step);
  }

  count(key: string): number {
    return this.queues.get(key)?.length ?? 0;
  }

  /** The unused steps under `step`, which its recorded result now stands for. */
  takeInner(step: Step): Step[] {
    const inside = new Set<number | null>([step.id]);
    const inner: Step[] = [];
    for (const other of this.steps.slice(step.id + 1)) {
      if (!inside.has(other.parent)) continue;
      inside.add(other.id);
      if (!this.used.has(other)) inner.push(other);
      this.used.add(other);
    }
    return inner;
  }

  unused(): Step[] {
    return this.reachable.filter((step) => !this.used.has(step));
  }

  /** The recorded step most like one that has no match, and how they differ. */
  nearest(step: Step): { recorded?: Step; differences?: Difference[] } {
    const sameKind = (steps: Step[]): Step[] => steps.filter(({ kind }) => kind === step.kind);
    const unused = sameKind(this.unused());
    const pool = unused.length > 0 ? unused : sameKind(this.reachable).reverse();
    const named = pool.filter(({ name }) => name === step.name);
    const question = this.question(step);
    const candidates = (named.length > 0 ? named : pool)
      .slice(0, 10)
      .map((recorded) => ({ recorded, differences: differences(this.question(recorded), question) }));
    return candidates.sort((a, b) => a.differences.length - b.differences.length)[0] ?? {};
  }

  /** What decides a step's identity. Headers do not, nor does the host of a model: neither is the agent's choice. */
  private question({ kind, name, input = null }: Step): Json {
    if (kind === 'event') return { kind, name };
    if (kind !== 'http' && kind !== 'model')
      return { kind, name: this.normaliser.text(name), input: this.normaliser.value(input) };
    const { method, url, body = null } = input as RecordedRequest;
    const address =
      kind === 'model' ? /(?:\/(?:models?|deployments)\/[^/?]+)?(?:\/chat)?\/?[^/?]*(?=\?|$)/.exec(url)?.[0] : url;
    const content = kind === 'model' ? numberCalls(body) : body;
    return this.normaliser.value({ kind, method, url: readable(address ?? url), body: content });
  }
}

const CALL_ID = ['tool_call_id', 'tool_use_id', 'call_id'];
const CALL_TYPES: Json[] = ['function', 'tool_use', 'function_call'];

/** A provider, or its client, makes up an id for each tool call. Only which result answers which call counts. */
export function numberCalls(value: Json, numbers = new Map<string, number>(), within = ''): Json {
  if (Array.isArray(value)) return value.map((item) => numberCalls(item, numbers));
  if (!isJsonObject(value)) return value;
  const isCall = CALL_TYPES.includes(value.type ?? null) || within === 'functionCall' || within === 'functionResponse';
  return mapValues(value, (item, key) => {
    if (typeof item !== 'string' || !(CALL_ID.includes(key) || (isCall && key === 'id')))
      return numberCalls(item, numbers, key);
    if (!numbers.has(item)) numbers.set(item, numbers.size);
    return `<call ${numbers.get(item)}>`;
  });
}

/** Times in a URL are percent-encoded. */
function readable(url: string): string {
  return url.replace(/%(3A|2B|20|5B|5D)/gi, decodeURIComponent);
}
