import { join } from 'node:path';
import Database from 'better-sqlite3';
import { aRun, modelStep } from '../support/runs.ts';

export const user = (content) => ({ role: 'user', content });
export const agent = (content) => ({ role: 'assistant', content });
export const thrown = (message) => ({ $inquest: 'error', value: { name: 'Error', message } });

export function modelCall(messages, text, fields = {}) {
  const choices = [{ text, reasoning: '', toolCalls: [], finish: 'stop' }];
  return modelStep(100, 20, { input: { body: { model: 'm', messages } }, model: { choices, cost: 0.002 }, ...fields });
}

export function queryStep(sql, rows, fields = {}) {
  const result = { fingerprint: 'f'.repeat(64), count: rows.length, rows };
  const query = { source: 'shop', access: 'read', tables: [], ordered: false, keys: [], result };
  return { kind: 'query', name: 'shop', input: { sql, params: [] }, query, ...fields };
}

/** Each turn has two messages and four steps, and its model call repeats the conversation so far. */
export function longRun(turns) {
  const messages = [];
  const steps = [];
  for (let turn = 0; turn < turns; turn++) {
    const after = messages.push(user(`Question ${turn}: where is my order?`));
    steps.push(
      { kind: 'tool', name: `find_${turn}`, input: { turn }, output: 'found', after },
      queryStep('SELECT * FROM orders', [{ turn }], { parent: steps.length, after }),
      { kind: 'tool', name: `note_${turn}`, after },
      modelCall([...messages], `Answer ${turn}`, { after }),
    );
    messages.push(agent(`Answer ${turn}: it is on its way.`));
  }
  return aRun({ id: 'long', messages, steps });
}

/** Changes the store's file as its owner could, without Inquest. */
export function tamper(store, sql) {
  const triggers = ['payloads_no_update', 'ledger_no_update', 'ledger_no_delete'];
  new Database(join(store.location, 'inquest.db'))
    .exec(`${triggers.map((name) => `DROP TRIGGER IF EXISTS ${name};`).join('')}${sql}`)
    .close();
}
