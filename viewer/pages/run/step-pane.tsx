import type { ReactNode } from 'react';
import type { StepDetail, StepRow } from '../../../src/browse/schema/run-detail.ts';
import { path, type Query, useApi } from '../../api.ts';
import { count, dollars, duration } from '../../ui/format.ts';
import type { Note } from '../../ui/message.tsx';
import { Loaded } from '../../ui/states.tsx';
import { Badge } from '../../ui/status.tsx';
import { Value } from '../../ui/value.tsx';
import { Figures } from './figures.tsx';
import { ModelParts, Part, QueryParts } from './step-parts.tsx';
import { Kind, StepMarks, tookOf } from './step-row.tsx';

const MEANINGS: Partial<Record<StepRow['marks'][number], string>> = {
  mocked: "The case's mock answered in place of the tool.",
  unfinished: 'It was still running when the run ended.',
  incomplete: 'Its span came without some of its content.',
  retry: 'It repeats a request that had just failed.',
};

const LABELS: Partial<Record<StepRow['kind'], [string, string]>> = {
  tool: ['Arguments', 'Result'],
  retrieval: ['Query', 'Documents'],
  http: ['Request', 'Response'],
};

interface Props {
  run: string;
  step: StepRow;
  notes: Note[] | undefined;
  close(): void;
}

export function StepPane({ run, step, notes = [], close }: Props): ReactNode {
  return (
    <section className="card pane step-pane" aria-label="Selected step">
      <header>
        <Kind kind={step.kind} />
        <h2 className="one-line">{step.name || 'Unnamed'}</h2>
        <span className="muted small">step {step.id}</span>
        <button type="button" className="quiet small" onClick={close}>
          Close
        </button>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be reachable by keyboard. */}
      <div key={step.id} className="pane-body stack" tabIndex={0}>
        {notes.length + step.marks.length > 0 && (
          <div className="row small">
            {notes.map(({ outcome, label }) => (
              <Badge key={label} status={outcome} label={label} />
            ))}
            <StepMarks marks={step.marks} />
            {step.marks.flatMap((mark) => MEANINGS[mark] ?? []).join(' ')}
          </div>
        )}
        <StepBody run={run} step={step} which={{ index: step.id }} />
      </div>
    </section>
  );
}

/** What a step was given, and gave. `which` names it to the server. */
export function StepBody({ run, step, which }: { run: string; step: StepRow; which: Query }): ReactNode {
  const to = path`/viewer/runs/${run}/step`;
  const query = useApi<StepDetail>(to, which);
  const [given, gave] = LABELS[step.kind] ?? ['Input', 'Output'];
  return (
    <Loaded query={query}>
      {({ name, input, output, error, injected, answeredBy, model, query: data }) => (
        <>
          {name !== step.name && <Value value={name} />}
          {injected && <p className="small">The tester injected this on purpose: {injected}.</p>}
          {answeredBy && <p className="small">In this fork it was answered by: {answeredBy}.</p>}
          <Figures items={figuresOf(step, model)} />
          {error !== undefined && (
            <Part title="Error" className="step-error">
              <Value value={error} />
            </Part>
          )}
          {data && <QueryParts query={data} />}
          {model && (
            <ModelParts model={model} to={to} which={which} answerer={step.kind === 'judge' ? 'Judge' : undefined} />
          )}
          {model ? (
            (input ?? output) !== undefined && (
              <details className="small">
                <summary>The rest of the request, and the raw response</summary>
                <div className="stack">
                  {Object.entries({ input, output }).map(
                    ([side, value]) => value !== undefined && <Value key={side} value={value} />,
                  )}
                </div>
              </details>
            )
          ) : (
            <>
              {input !== undefined && (
                <Part title={given}>
                  <Value value={input} />
                </Part>
              )}
              {output !== undefined && output !== error && (
                <Part title={gave}>
                  <Value value={output} />
                </Part>
              )}
              {!data && input === undefined && output === undefined && (
                <p className="muted">No input or output was recorded.</p>
              )}
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

function figuresOf(step: StepRow, model: StepDetail['model']): Record<string, string | false> {
  const times = {
    Started: step.start !== null && `+${duration(step.start)}`,
    Took: step.start !== null && duration(tookOf(step)),
  };
  if (!model) return times;
  const { firstTokenMs, cachedTokens, reasoningTokens, answered, finish } = model;
  return {
    ...times,
    'First token': firstTokenMs !== null && duration(firstTokenMs),
    'Tokens in': count(model.inputTokens) + (cachedTokens ? ` (${count(cachedTokens)} cached)` : ''),
    'Tokens out': count(model.outputTokens) + (reasoningTokens ? ` (${count(reasoningTokens)} reasoning)` : ''),
    Cost: dollars(step.cost),
    'Answered by': answered !== null && answered !== step.name && answered,
    Finish: finish ?? false,
  };
}
