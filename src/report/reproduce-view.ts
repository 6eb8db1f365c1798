import { preview, previewSides } from '../core/difference.ts';
import { clip, plural } from '../core/text.ts';
import type { Divergence } from '../reproduce/divergence.ts';
import type { Drift, ReadDrift } from '../reproduce/drift.ts';
import type { Fork } from '../reproduce/fork/fork.ts';
import type { World } from '../reproduce/fork/world.ts';
import type { Changes } from '../reproduce/origin.ts';
import type { Replay } from '../reproduce/replay.ts';
import { pathOf } from './path.ts';
import { colour, firstLines, scoreLine } from './style.ts';

export function driftText({ drifted, reads }: Drift, changes: Changes): string[] {
  const count = (status: ReadDrift['status']): number => reads.filter((read) => read.status === status).length;
  const of = `of ${plural(reads.length, 'read')}`;
  const headline = drifted
    ? `${colour.red('DRIFTED')} ${count('drifted')} ${of} changed`
    : drifted === false
      ? `${colour.green('NO DRIFT')} ${reads.length > 0 ? `${count('same')} ${of} unchanged` : 'the run read no data through a source()'}`
      : `${colour.yellow('INCONCLUSIVE')} ${reads.length > 0 ? `${count('unknown')} ${of} could not be repeated` : 'the run does not say what data it read'}`;
  const beside = Object.entries(changes).map(
    ([factor, list]: [string, string[] | null]) =>
      `${factor}: ${list === null ? 'not compared' : clip(list.join('; '), 400) || 'same'}`,
  );
  return [
    headline,
    ...reads.filter(({ status }) => status !== 'same').flatMap(readText),
    `  ${beside.join(colour.dim(' · '))}`,
  ];
}

function readText({ source, query, params, added, removed, changed, note, ownWrite }: ReadDrift): string[] {
  const rows = [
    ...removed.map((row) => `    ${colour.red('removed')} ${preview(row, 160)}`),
    ...added.map((row) => `    ${colour.green('added')}   ${preview(row, 160)}`),
    ...changed.map(({ key, columns, before, after }) => {
      const cells = columns.map(
        (path) => `${clip(path)}: ${previewSides({ path, before: before[path], after: after[path] }, 70).join(' → ')}`,
      );
      return `    ${colour.yellow('changed')} ${Object.keys(key).length > 0 ? `${preview(key)} ` : ''}${cells.join(', ')}`;
    }),
  ];
  const own =
    ownWrite &&
    `the run's own write made ${ownWrite.extent === 'all' ? 'this change' : 'part of this change'}: ${ownWrite.queries.join('; ')}`;
  return [
    `  ${clip(source)}: ${clip(query, 140)}${preview(params) === '[]' ? '' : ` ${preview(params, 60)}`}`,
    ...firstLines(rows, 20, '    '),
    ...[note, own].flatMap((line) => (line ? `    ${clip(line, 300)}` : [])),
  ];
}

export function forkText(fork: Fork, { model, data }: World, changes: Changes): string[] {
  const live = [...(model === 'live' ? ['model'] : []), ...(data === 'then' ? [] : ['data'])];
  const missed = fork.divergences.find(({ kind }) => kind === 'miss')?.step?.kind;
  const advice =
    missed === 'model'
      ? 'the recording cannot say what the model would answer: add --live model'
      : 'a fork never writes to a real system';
  const counts = new Map<string, Map<string, number>>();
  for (const { kind, from = '' } of fork.answers) {
    const kinds = counts.get(from) ?? new Map<string, number>();
    counts.set(from, kinds.set(kind, (kinds.get(kind) ?? 0) + 1));
  }
  const noun = (kind: string, count: number): string =>
    kind === 'query' ? plural(count, 'query', 'queries') : plural(count, `${kind} call`);
  const answers = [...counts].map(([from, kinds]) => `${from}: ${[...kinds].map((each) => noun(...each)).join(', ')}`);
  return [
    ...replayText(
      fork,
      changes,
      live.length > 0 ? `with live ${live.join(' and ')}` : 'offline',
      live.length > 0 || missed === 'model' ? advice : undefined,
    ),
    ...(answers.length > 0 ? [`  ${colour.dim('answers')} ${answers.join(colour.dim(' · '))}`] : []),
  ];
}

export function replayDocument(replay: Replay): object {
  const { reproduced, outcome, recordedOutcome, divergence, divergences, scores, notes, run } = replay;
  const steps = run.steps.map(({ id, parent, kind, name, after }) => ({ id, parent, kind, name, after }));
  const today = { messages: run.messages, steps, output: run.output };
  return { reproduced, outcome, recordedOutcome, divergence, divergences, scores, notes, ...today };
}

const VOLATILE_ADVICE = 'if the difference is noise, use now(), random() or uuid(), or list it under volatile';

export function replayText(
  replay: Replay,
  { code, setup }: Changes,
  how = 'offline',
  advice = VOLATILE_ADVICE,
): string[] {
  const { reproduced, outcome, recordedOutcome, divergences, scores, notes, run } = replay;
  const [first] = divergences;
  const miss = divergences.find(({ kind }) => kind === 'miss');
  const unused = divergences.filter(({ kind }) => kind === 'unused').length;
  const result =
    outcome === recordedOutcome
      ? `outcome ${outcome}, as recorded`
      : `outcome ${outcome}, recorded as ${recordedOutcome}`;
  const remarks = [
    ...(unused > (first?.kind === 'unused' ? 1 : 0) ? [`${plural(unused, 'recorded step')} did not happen`] : []),
    ...(code?.length ? [`the code differs from the recording's (${code.join('; ')})`] : []),
    ...(setup?.length
      ? [
          `the recorded setup was used, not today's (${clip(setup.join('; '), 280)}); to try another, add --set KEY=VALUE --live model`,
        ]
      : []),
    ...(miss ? [`the checks did not run; ${advice}`] : []),
    ...notes,
  ];
  return [
    reproduced ? `${colour.green('REPRODUCED')} ${how}: ${result}` : `${colour.red('DIVERGED')} ${result}`,
    ...(first ? divergenceText('first difference', first) : []),
    ...(miss && miss !== first ? divergenceText('stopped', miss) : []),
    ...scores
      .filter(({ outcome }) => outcome !== 'pass' && outcome !== 'skipped')
      .map((score) => `  ${scoreLine(score)}`),
    `  ${colour.dim('path')}    ${pathOf(run)}`,
    ...remarks.map((remark) => `  ${colour.dim('note')}    ${clip(remark, 400)}`),
  ];
}

export function divergenceText(heading: string, { message, differences, kind }: Divergence): string[] {
  const against =
    differences.length > 0 && (kind === 'miss' || kind === 'new') ? '; against the nearest recording:' : '';
  const sides = differences.slice(0, 5).flatMap((difference) => {
    const [before, after] = previewSides(difference, 140);
    return [`    ${clip(difference.path)}`, colour.red(`      - ${before}`), colour.green(`      + ${after}`)];
  });
  return [`  ${heading}: ${clip(message, 300)}${against}`, ...sides];
}
