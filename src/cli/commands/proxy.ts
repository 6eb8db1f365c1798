import { badInput } from '../../core/errors.ts';
import { Secrets } from '../../core/secrets.ts';
import { plural } from '../../core/text.ts';
import { divergenceText } from '../../report/reproduce-view.ts';
import { colour } from '../../report/style.ts';
import { CallReplayer } from '../../reproduce/call-replayer.ts';
import { recordingProxy, replayingProxy, upstreamsIn } from '../../server/proxy/routes.ts';
import { guardsFor, startServer } from '../../server/server.ts';
import { storeLocation } from '../../store/location.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { type ServerFlags, serverOptions } from '../server-flags.ts';
import { untilSignal } from '../signals.ts';
import { withStore } from '../with-store.ts';

interface ProxyOptions extends CommonOptions, ServerFlags {
  upstream?: string[];
  replay?: string;
}

export default function proxy(output: Output, flags: ProxyOptions): Promise<number> {
  if (flags.replay !== undefined) {
    if (flags.upstream) output.warn('A replay never goes upstream, so --upstream is not used.');
    return replay(output, flags.replay, flags);
  }
  if (!flags.upstream)
    throw badInput('Say where to forward to, as in --upstream https://api.openai.com/v1, or give --replay RUN.');
  return record(output, flags.upstream, flags);
}

async function record(output: Output, given: string[], flags: ProxyOptions): Promise<number> {
  const upstreams = upstreamsIn(given);
  const options = serverOptions(flags);
  const { access } = await guardsFor(options);
  return withStore(storeLocation(flags.store), 'write', async (store) => {
    const signalled = untilSignal();
    const server = await startServer(store, options, [recordingProxy(upstreams, access, flags.quietSeconds * 1000)]);
    const routes = Object.entries(upstreams).map(([name, upstream]) => ({
      url: server.url + (name && `/${name}`),
      upstream,
    }));
    output.result({ url: server.url, store: store.location, routes }, () => [
      ...routes.map(({ url, upstream }) => `Use ${url} as the base URL in place of ${upstream}`),
      `Recording to ${store.location}. Ctrl-C seals what is open.`,
    ]);
    await signalled;
    await server.close();
    return EXIT.fine;
  });
}

async function replay(output: Output, name: string, flags: ProxyOptions): Promise<number> {
  const options = serverOptions(flags);
  const { access } = await guardsFor(options);
  return withStore(storeLocation(flags.store), 'read', async (store) => {
    const { run } = await store.findRun(name);
    const replayer = new CallReplayer(run, Secrets.fromEnvironment());
    replayer.onMiss = ({ message }) => options.log(`Miss: ${message}.`);
    const calls = plural(replayer.recording.length, 'recorded call');
    const signalled = untilSignal();
    const server = await startServer(store, options, [replayingProxy(replayer, access)]);
    output.say(`Replaying ${calls} of run ${run.id} at ${server.url}`, 'Run the agent, then press Ctrl-C.');
    await signalled;
    await server.close();

    const { misses, unused } = replayer.findings();
    const reproduced = misses.length + unused.length === 0;
    output.result({ run: run.id, reproduced, misses, unused }, () => [
      reproduced
        ? `${colour.green('REPRODUCED')} ${calls}, each made once`
        : `${colour.red('DIVERGED')} ${plural(misses.length, 'miss', 'misses')}; ${unused.length} of ${calls} unused`,
      ...[...misses, ...unused].flatMap((found) => divergenceText(found.kind, found)),
    ]);
    return reproduced ? EXIT.fine : EXIT.finding;
  });
}
