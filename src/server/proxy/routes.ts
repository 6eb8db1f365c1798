import { type Bindings, type Call, forward, readCall } from '../../agents/proxy/call.ts';
import { upstreamBase } from '../../agents/proxy/upstream.ts';
import { UNRECORDED_ORIGIN } from '../../agents/template.ts';
import { Recorder } from '../../capture/recorder.ts';
import { badInput } from '../../core/errors.ts';
import { isJsonObject } from '../../core/json.ts';
import { Refusal } from '../../ingest/http-body.ts';
import type { CallReplayer } from '../../reproduce/call-replayer.ts';
import type { Guards } from '../app.ts';
import type { App, Role, ServerContext } from '../context.ts';
import type { Part } from '../server.ts';
import { Groups } from './groups.ts';

/** Base addresses by name. The name of the one that is served at the root is empty. */
export type Upstreams = Record<string, string>;

type Answer = (call: Call, run: string | undefined, caller: string | undefined) => Promise<Response>;

const RESERVED = ['token', 'run', 'healthz', 'metrics'];
const PREFIXES = /^(?:\/token\/([^/]+))?(?:\/run\/([^/]+))?(.*)$/s;
const MAX_NAME_LENGTH = 200;

/** Reads the values of `--upstream`. */
export function upstreamsIn(given: readonly string[]): Upstreams {
  const upstreams = new Map<string, string>();
  for (const value of given) {
    const [, name = '', address = ''] = /^(?:([\w-]+)=)?(.*)$/s.exec(value) ?? [];
    const place = `--upstream${name && ` ${name}`}`;
    if (RESERVED.includes(name)) throw badInput(`${place}: the proxy uses /${name} itself. Choose another name.`);
    if (upstreams.has(name))
      throw badInput(`${place} is given twice. Give each a name of its own, as in --upstream openai=URL.`);
    upstreams.set(name, upstreamBase(address, place));
  }
  return Object.fromEntries(upstreams);
}

export function recordingProxy(upstreams: Upstreams, access: Guards['access'], quietMs: number): Part {
  return (app, context) => {
    const groups = new Groups(context, quietMs, { upstreams: context.secrets.redact(upstreams) });
    context.onClose(() => groups.close());
    route(app, context, { upstreams, access, role: 'ingest' }, (...given) => groups.record(...given));
  };
}

/** The recorded upstreams only give each call the address that it had then. */
export function replayingProxy(handler: CallReplayer, access: Guards['access']): Part {
  const recorded = handler.run.harness?.settings.upstreams;
  const upstreams = isJsonObject(recorded) ? (recorded as Upstreams) : { '': UNRECORDED_ORIGIN };
  return (app, context) => {
    const recorder = new Recorder({ secrets: context.secrets });
    route(app, context, { upstreams, access, role: 'read' }, (call) => forward(call, recorder, null, handler).response);
  };
}

function route(
  app: App,
  { secrets }: ServerContext,
  { upstreams, access, role }: { upstreams: Upstreams; access: Guards['access']; role: Role },
  answer: Answer,
): void {
  app.all('*', async ({ req, env }) => {
    const [, token, run, path = ''] = PREFIXES.exec(new URL(req.url).pathname) ?? [];
    // Authorization holds the provider's key and is passed on, so a token of ours there does not count.
    const caller = 'holderOf' in access ? access.holderOf(req.header('x-inquest-token') ?? token) : access;
    if (!caller)
      throw new Refusal(
        401,
        'This proxy needs a token. Send it as x-inquest-token, or start the path with /token/TOKEN.',
      );
    if (!caller.roles.includes(role)) throw new Refusal(403, `This token does not have the role ${role}.`);
    const name = req.header('x-inquest-run') || run || traceIdIn(req.header('traceparent'));
    if (name !== undefined && name.length > MAX_NAME_LENGTH)
      throw new Refusal(400, `A run's name may have at most ${MAX_NAME_LENGTH} characters.`);
    return answer(await readCall(req.raw, env as Bindings, targetOf(path, upstreams), secrets), name, caller.name);
  });
}

function targetOf(whole: string, upstreams: Upstreams): Pick<Call, 'upstream' | 'path'> {
  const [, name = '', path = ''] = /^\/([^/]+)(.*)$/s.exec(whole) ?? [];
  if (name && Object.hasOwn(upstreams, name)) return { upstream: { base: upstreams[name] as string }, path };
  if (upstreams[''] !== undefined) return { upstream: { base: upstreams[''] }, path: whole };
  const known = Object.keys(upstreams).map((each) => `/${each}`);
  throw new Refusal(404, `No upstream is configured for this path. Start it with ${known.join(' or ')}.`);
}

function traceIdIn(traceparent = ''): string | undefined {
  return /^[0-9a-f]{2}-(?!0{32})([0-9a-f]{32})-/.exec(traceparent.toLowerCase())?.[1];
}
