import type { Run, Step } from '../core/run.ts';
import { clip } from '../core/text.ts';

const MAX_STOPS = 14;

/** The way the agent went, on one line: `model → find_user → model`. What a tool does inside is left out. */
export function pathOf({ steps }: Run): string {
  const hidden = new Set<number | null>();
  const turns = new Set<number | null>();
  const stops: { name: string; times: number }[] = [];
  for (const step of steps) {
    // The request that carried a remote turn is that turn.
    if (turns.has(step.parent) && step.kind !== 'tool' && !step.injected && !step.via) continue;
    if (step.kind === 'remote' && !hidden.has(step.parent)) turns.add(step.id);
    else if (hidden.has(step.parent) || step.kind === 'tool' || step.effect) hidden.add(step.id);
    if (hidden.has(step.parent) || ['clock', 'random', 'event'].includes(step.kind)) continue;
    const name = stopName(step);
    const last = stops.at(-1);
    if (last?.name === name) last.times++;
    else stops.push({ name, times: 1 });
  }
  const names = stops.map(({ name, times }) => (times > 1 ? `${name} ×${times}` : name));
  if (names.length > MAX_STOPS)
    names.splice(MAX_STOPS / 2, names.length - MAX_STOPS, `… ${names.length - MAX_STOPS} more`);
  return names.join(' → ') || 'no recorded steps';
}

function stopName({ kind, name, error, unfinished, model }: Step): string {
  const labels = { model: 'model', query: `query ${name}`, handoff: `handoff to ${name}`, remote: `${name} agent` };
  const label = labels[kind as keyof typeof labels] ?? name;
  return clip(label, 50) + (unfinished ? ' (unfinished)' : error !== undefined || model?.failure ? ' (failed)' : '');
}
