import { badInput, isInquestError } from '../../core/errors.ts';
import { plural } from '../../core/text.ts';
import { LangfuseApi } from '../../ingest/langfuse/api.ts';
import { LangfuseReceiver } from '../../report/otlp/langfuse.ts';
import { otlpReceiver, type Receiver } from '../../report/otlp/send.ts';
import { storeLocation } from '../../store/location.ts';
import type { Store } from '../../store/store.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

interface SendOptions extends CommonOptions {
  to: string;
  url?: string;
  experiment?: string;
}

export default async function send(output: Output, names: string[], options: SendOptions): Promise<number> {
  if (names.length === 0 && options.experiment === undefined)
    throw badInput('Name the runs to send, or give --experiment, as in: send --experiment latest --to langfuse.');
  const receiver = receiverFor(options, (message) => output.warn(message));
  const { address, receipt } = receiver;
  const { spans, scores, problems } = receipt;

  return withStore(storeLocation(options.store), 'read', async (store) => {
    const ids = await chosen(store, names, options.experiment);
    let failure: string | undefined;
    try {
      await sendRuns(store, ids, receiver);
    } catch (error) {
      if (!isInquestError(error) || spans.sent + scores.sent === 0) throw error;
      failure = error.message;
    }
    if (failure) problems.push(failure);
    for (const problem of problems) output.warn(problem);
    const complete = !failure && spans.rejected + scores.rejected === 0;
    const counts = ({ sent, rejected }: typeof spans, noun: string): string =>
      `${plural(sent, noun)}${rejected > 0 ? ` (${rejected} more rejected)` : ''}`;
    const taken = counts(spans, 'span') + (options.to === 'langfuse' ? ` and ${counts(scores, 'score')}` : '');
    output.result({ to: address, runs: ids.length, complete, spans, scores, problems }, () => [
      `Sent ${complete ? '' : 'only part of '}${plural(ids.length, 'run')} to ${address}: ${taken}.`,
      ...(complete
        ? []
        : [`Send them again${options.to === 'langfuse' ? ', once it lists those' : ''}: their ids stay the same.`]),
    ]);
    return complete ? EXIT.fine : EXIT.couldNotRun;
  });
}

function receiverFor({ to, url }: SendOptions, warn: (message: string) => void): Receiver {
  if (to === 'langfuse') return new LangfuseReceiver(new LangfuseApi(url, { warn }));
  if (!/^https?:\/\//i.test(to)) throw badInput('--to must be "langfuse", or a URL such as http://localhost:4318.');
  if (url !== undefined) throw badInput('--url is for --to langfuse. Leave it out.');
  return otlpReceiver(to, { warn });
}

/** All are looked up before any is sent. */
async function chosen(store: Store, names: string[], experiment: string | undefined): Promise<string[]> {
  const ids = new Set(experiment === undefined ? [] : await store.runIds((await store.findExperiment(experiment)).id));
  for (const name of names) ids.add((await store.findRun(name)).run.id);
  if (ids.size === 0) throw badInput('That experiment has no runs to send.');
  return [...ids];
}

async function sendRuns(store: Store, ids: string[], receiver: Receiver): Promise<void> {
  const starts = new Map<string, string>();
  const startOf = async (experiment: string | null): Promise<string> => {
    if (experiment === null) return new Date().toISOString();
    if (!starts.has(experiment)) starts.set(experiment, (await store.findExperiment(experiment)).startedAt);
    return starts.get(experiment) as string;
  };
  for (const id of ids) {
    const { run, scores } = await store.findRun(id);
    await receiver.add({ run, scores, startedAt: run.startedAt ?? (await startOf(run.experiment)) });
  }
  await receiver.flush();
}
