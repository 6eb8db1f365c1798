import { type ReactNode, useState } from 'react';
import type { StepDetail } from '../../../src/browse/schema/run-detail.ts';
import type { JsonObject } from '../../../src/core/json.ts';
import { type Query, report, useApi } from '../../api.ts';
import { Conversation } from '../../ui/conversation.tsx';
import { count, plural } from '../../ui/format.ts';
import { Scrolls, TableHead } from '../../ui/page.tsx';
import { Value } from '../../ui/value.tsx';

export function Part({
  title,
  className = '',
  children,
}: {
  title: string;
  className?: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className={`stack part ${className}`}>
      <h3>{title}</h3>
      {children}
    </div>
  );
}

export function ModelParts({
  model,
  to,
  which,
  answerer,
}: {
  model: NonNullable<StepDetail['model']>;
  to: string;
  which: Query;
  answerer: string | undefined;
}): ReactNode {
  const [wantsWhole, setWantsWhole] = useState(false);
  const whole = useApi<StepDetail>(wantsWhole ? to : undefined, { ...which, prompt: 'whole' });
  const { prompt, omitted } = whole.data?.model ?? model;
  return (
    <>
      <Part title="Reply">
        {model.replies.length > 0 ? (
          <Conversation label="Reply" messages={model.replies} answerer={answerer} />
        ) : (
          <p className="muted">None was recorded.</p>
        )}
      </Part>
      <Part title={prompt.length > 0 ? `Prompt, ${plural(prompt.length + omitted, 'message')}` : 'Prompt'}>
        {omitted > 0 && (
          <p className="small muted">
            The first and the last {prompt.length - 1} are shown. {whole.error?.message}{' '}
            {!report && (
              <button type="button" className="link" onClick={() => setWantsWhole(true)}>
                Show the {count(omitted)} between
              </button>
            )}
          </p>
        )}
        {prompt.length > 0 ? (
          <Conversation key={omitted} label="Prompt" messages={prompt} />
        ) : (
          <p className="muted">None was recorded as messages.</p>
        )}
      </Part>
    </>
  );
}

export function QueryParts({ query }: { query: NonNullable<StepDetail['query']> }): ReactNode {
  const { sql, params, rows, fingerprint, changes } = query;
  return (
    <>
      {sql !== null && (
        <Part title="SQL">
          <Value value={sql} />
        </Part>
      )}
      {params !== null && JSON.stringify(params) !== '[]' && (
        <Part title="Parameters">
          <Value value={params} />
        </Part>
      )}
      {changes !== null && <p>It changed {plural(changes, 'row')}.</p>}
      {query.count !== null && (
        <Part title={plural(query.count, 'row')}>
          {rows === null && <p className="muted">Only their fingerprint was kept.</p>}
          {rows && rows.length > 0 && <Rows rows={rows} />}
          {rows && rows.length < query.count && (
            <p className="small muted">
              The first {rows.length} are shown. <code>inquest show RUN --json</code> gives them all.
            </p>
          )}
          <code className="hash">fingerprint {fingerprint}</code>
        </Part>
      )}
    </>
  );
}

function Rows({ rows }: { rows: JsonObject[] }): ReactNode {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  return (
    <Scrolls label="Rows">
      <table>
        <TableHead names={columns} />
        <tbody>
          {rows.map((row, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: sealed rows never change their order.
            <tr key={index}>
              {columns.map((column) => (
                <td key={column}>
                  <Value inline value={Object.hasOwn(row, column) ? row[column] : undefined} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scrolls>
  );
}
