import { randomHex } from '../../core/hash.ts';
import { Refusal } from '../../ingest/http-body.ts';
import type { TrialOptions } from '../coverage.ts';
import { listenLocally } from '../local-server.ts';
import { Filler, UNRECORDED_ORIGIN } from '../template.ts';
import type { Turn } from '../turn.ts';
import { forward, readCall } from './call.ts';
import { type Upstream, upstreamBase } from './upstream.ts';

/**
 * A proxy that lasts as long as one trial, and records each call under the turn that is then current. `templates`
 * holds an upstream for each environment variable. Gives those variables' values for the trial's process.
 */
export async function openProxy(
  templates: Record<string, string>,
  currentTurn: () => Turn,
): Promise<Record<string, string>> {
  const first = currentTurn();
  const { recorder } = first;
  const { proxyHandler } = recorder.options as TrialOptions;
  recorder.throwIfCancelled();
  // The path cannot be guessed, so another program on the machine adds nothing to the run.
  const routes = Object.entries(templates).map(([variable, template]) => ({
    variable,
    prefix: `/${randomHex(16)}`,
    upstream: upstreamOf(template, `command.proxy.${variable}`, first, proxyHandler !== undefined),
  }));
  const listening = listenLocally(0, async (request, bindings) => {
    const { pathname } = new URL(request.url);
    const route = routes.find(({ prefix }) => pathname.startsWith(prefix));
    if (!route) throw new Refusal(404, 'This path is outside the address that the process was given.');
    const target = { upstream: route.upstream, path: pathname.slice(route.prefix.length) };
    const call = await readCall(request, bindings, target, recorder.options.secrets);
    if (!recorder.open) throw new Refusal(410, 'The trial has ended.');
    return forward(call, recorder, currentTurn().step, proxyHandler).response;
  });
  recorder.onCleanup(async () => (await listening).close());
  const { url } = await listening;
  return Object.fromEntries(routes.map(({ variable, prefix }) => [variable, url + prefix]));
}

function upstreamOf(template: string, place: string, turn: Turn, isRerun: boolean): Upstream {
  const stored = upstreamBase(new Filler(turn, {}, { forStorage: true }).url(template), place);
  // A rerun asks no upstream, so it needs no variable that names one.
  if (isRerun) return { base: UNRECORDED_ORIGIN, stored };
  return { base: upstreamBase(new Filler(turn).url(template), place), stored };
}
