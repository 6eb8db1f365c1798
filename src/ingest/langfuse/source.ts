import { sha256 } from '../../core/hash.ts';
import type { JsonObject } from '../../core/json.ts';
import type { Run } from '../../core/run.ts';
import type { Score } from '../../core/score.ts';
import { listOf, objectOf } from '../traces/attributes.ts';
import type { LangfuseApi } from './api.ts';

/** The part of a pulled run's metadata that says where it came from, and with which scores. */
export function sourceNote({ host, project }: LangfuseApi, traceId: string, scores: Score[]): JsonObject {
  return { langfuse: { host, project, traceId, scores: scores.map(digest) } };
}

/** Undefined unless the run was pulled from this very project. */
export function sourceOf(run: Run, api: LangfuseApi): { traceId: string; holds(score: Score): boolean } | undefined {
  const { host, project, traceId, scores } = objectOf(run.metadata?.langfuse);
  if (host !== api.host || project !== api.project || typeof traceId !== 'string') return undefined;
  return { traceId, holds: (score) => listOf(scores).includes(digest(score)) };
}

function digest({ check, outcome, value }: Score): string {
  return sha256(JSON.stringify([check, outcome, value])).slice(0, 12);
}
