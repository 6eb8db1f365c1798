import { badInput } from '../../core/errors.ts';
import { Secrets } from '../../core/secrets.ts';
import { clip, plural } from '../../core/text.ts';
import { firstLines } from '../../report/style.ts';
import type { EraseResult } from '../../store/erase.ts';
import type { Remnant } from '../../store/erase-choice.ts';
import type { Target } from '../../store/erase-survey.ts';
import { isServer, storeLocation } from '../../store/location.ts';
import { actorOf } from '../actor-flag.ts';
import { timeAgo } from '../instant.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

interface EraseOptions extends CommonOptions {
  // Lists, so that a flag that is given twice is refused instead of half obeyed.
  subject?: string[];
  containing?: string[];
  olderThan?: string[];
  reason?: string;
  actor?: string;
  yes?: boolean;
}

const LINGERING =
  "No query can read it now. Its bytes stay in the server's files until the owner runs VACUUM FULL on the schema's tables, and in its log and backups until those expire.";
const NOUNS: Record<string, string> = {
  attempt: 'abandoned attempt',
  scores: 'score sheet',
  judgment: 'cached judgment',
  mark: 'mark',
  code: 'code snapshot',
  spans: 'span list',
};

export default async function erase(output: Output, options: EraseOptions): Promise<number> {
  const preview = !options.yes;
  const request = {
    target: targetOf(options),
    actor: await actorOf(options.actor),
    reason: options.reason ?? '',
    preview,
  };
  const location = storeLocation(options.store);
  // Opening for writing would make a store at a mistyped path, and report that it holds nothing.
  if (!preview) await withStore(location, 'read', async () => undefined);
  const result = await withStore(location, preview ? 'read' : 'write', async (store) => {
    // What is sealed now is not old, so retention leaves the traces that are under way alone.
    if ('before' in request.target || (await store.inbox.size()) === 0) return store.erase(request);
    const sealer = new (await import('../../ingest/sealer.ts')).Sealer(store, Secrets.fromEnvironment());
    if (preview) return store.erase({ ...request, unsealed: sealer.unsealed() });
    await sealer.sealAll();
    return store.erase(request);
  });

  const { runs: runIds, ...rest } = result;
  const matched = runIds.length;
  const remaining = result.remaining.map((remnant) => ({
    ...remnant,
    command:
      remnant.id === null || remnant.kind === 'erasure' ? null : output.command('erase', '--containing', remnant.id),
  }));
  output.result({ erased: preview ? 0 : matched, matched, preview, runIds, ...rest, remaining }, () =>
    resultText(result, preview),
  );
  for (const warning of warnings(result, remaining)) output.warn(warning);
  if (isServer(location) && !preview && matched > 0) output.warn(LINGERING);
  return result.unfinished === null ? EXIT.fine : EXIT.inconclusive;
}

function targetOf({ subject = [], containing = [], olderThan = [] }: EraseOptions): Target {
  const [given, ...more] = [...subject, ...containing, ...olderThan];
  if (given === undefined || more.length > 0)
    throw badInput('Give exactly one of --subject ID, --containing TEXT and --older-than AGE.');
  if (given.trim() === '') throw badInput('There is nothing to look for: the value is empty.');
  if (subject.length > 0) return { subject: given };
  if (containing.length > 0) return { text: given };
  // Someone who means six months by 6m must not lose all but the last six minutes.
  const before = given.endsWith('m') ? null : timeAgo(given);
  if (before === null)
    throw badInput(`--older-than ${given} is not an age. Give hours, days or weeks, as in 12h, 90d or 52w.`);
  return { before: new Date(before).toISOString() };
}

function resultText({ runs, payloads, rescored }: EraseResult, preview: boolean): string[] {
  const others = Object.entries(payloads).flatMap(([kind, count]) =>
    kind === 'run' ? [] : plural(count, NOUNS[kind] ?? kind),
  );
  return [
    `${preview ? 'Would erase' : 'Erased'} ${[plural(runs.length, 'run'), ...others].join(', ')}.`,
    ...firstLines(
      runs.map((id) => `  ${clip(id)}`),
      10,
      '  ',
    ),
    ...(rescored.length > 0
      ? [`In ${plural(rescored.length, 'other run')}, a score keeps its outcome and loses its reason.`]
      : []),
    ...(preview ? ['Nothing was changed. Add --yes to erase, which cannot be undone.'] : []),
  ];
}

function warnings(
  { unattributed, unfinished }: EraseResult,
  remaining: (Remnant & { command: string | null })[],
): string[] {
  const lines = remaining.map(
    ({ seq, kind, id, why, command }) =>
      `Entry ${seq} (${NOUNS[kind] ?? kind}${id ? ` ${clip(id)}` : ''}) stays: it ${why}.${command ? ` To remove it, preview this and then add --yes: ${clip(command, 400)}` : ''}`,
  );
  return [
    ...firstLines(lines, 10, ''),
    ...(unattributed > 0
      ? [
          `${plural(unattributed, 'other run')} touched people's rows without their id. Search by name with --containing too.`,
        ]
      : []),
    ...(unfinished === null
      ? []
      : [
          `Not finished: erased data may still be in the store's files. ${unfinished} Run this command again to finish.`,
        ]),
  ];
}
