import { expect, it } from 'vitest';
import { replayable } from '../core/replayable.ts';
import type { Harness, Run, Step } from '../core/run.ts';
import { importedRun } from '../ingest/dialect.ts';
import { runDocument, runText } from './run-view.ts';

const harness: Harness = { threadId: 't', given: 1, loadedAt: '', settings: {}, matching: 1 };
const { captured } = importedRun({});
const steps = (...given: Partial<Step>[]): Step[] =>
  given.map((step, id) => ({ id, parent: null, kind: 'tool', name: 'a', after: 0, start: 0, end: 1, ...step }));

it('a run says how far it can be replayed', () => {
  expect(replayable({ captured, harness, steps: steps({}) })).toBe('full');
  expect(replayable({ captured, steps: steps({}) })).toBe('observed');
  expect(replayable({ captured, harness, steps: steps({ kind: 'remote' }, { kind: 'model', via: 'trace' }) })).toBe(
    'observed',
  );
  expect(replayable({ captured, harness, steps: steps({ kind: 'remote' }, { kind: 'model', via: 'proxy' }) })).toBe(
    'model-calls',
  );
});

it('a gap that may hide a step makes a run only partly replayable, in both forms', () => {
  const gaps = ['a model was called by a client that is not captured'];
  const run: Run = {
    ...importedRun({}),
    id: 'a',
    name: 'a',
    experiment: null,
    harness,
    captured: { ...captured, gaps },
  };
  const view = { run, scores: [], attempts: [], code: undefined };
  expect(runDocument(view)).toMatchObject({ replayable: 'partial' });
  expect(runText(view).join('\n')).toContain('only as far as its gaps allow');
  expect(replayable({ ...run, captured: { ...run.captured, pathIsWhole: true } })).toBe('full');
});

it("a trace's run names its trace, its conversation and the revision that replaced it", () => {
  const known = importedRun({ trace: { id: 'abc', revision: 1 }, conversation: 'chat-7' });
  const run: Run = { ...known, id: 'abc-1', name: 'agent', experiment: null };
  const view = { run, scores: [], attempts: [], code: undefined, replacedBy: 'abc-2' };
  expect(runText(view).join('\n')).toMatch(/abc, revision 1.*by abc-2.*conversation chat-7.*only observed/s);
  expect(runDocument(view)).toMatchObject({ replayable: 'observed', replacedBy: 'abc-2', conversation: 'chat-7' });
});
