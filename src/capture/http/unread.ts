import type { Step } from '../../core/run.ts';
import { unreportedServersIn } from '../wire/mcp.ts';
import { isUnreadModelCall } from '../wire/side-calls.ts';
import { isAwaitingReply } from './model-reply.ts';
import { pathOf, type RecordedRequest } from './request.ts';

/** A gap for each model call whose provider may have run tools that it did not report. */
export function unreportedTools(steps: readonly Step[]): string[] {
  return steps
    .filter(
      ({ kind, input }) =>
        kind === 'model' && unreportedServersIn((input as RecordedRequest | undefined)?.body).length > 0,
    )
    .map(({ name }) => `${name} was offered an MCP server, and does not report its calls to it.`);
}

/** A gap for each time that a model worked and no step says what it selected or what it cost. */
export function unreadModelCalls(steps: readonly Step[]): { gap: string; hidesPath: boolean }[] {
  return steps.flatMap((step) => {
    if (step.kind !== 'http' && step.kind !== 'model') return [];
    const above = step.parent === null ? undefined : steps[step.parent]?.kind;
    const hidesPath = above !== 'tool' && above !== 'retrieval';
    if (isAwaitingReply(step))
      return { gap: `${step.name} answered in the background, and the run did not fetch its reply.`, hidesPath };
    // An adapter's own request reaches an agent, whatever it looks like.
    if (step.model || (above === 'remote' && !step.via)) return [];
    if (!isUnreadModelCall(pathOf(step), (step.input as RecordedRequest | undefined)?.body)) return [];
    return { gap: `${step.name} calls a model in a format that is not read, so its tokens are unknown.`, hidesPath };
  });
}
