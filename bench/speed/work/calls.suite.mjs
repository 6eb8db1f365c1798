import { checks, defineSuite, source } from 'agent-inquest';
import { agent, database, runs } from './calls.mjs';

const shop = source('shop', database);

export default defineSuite({
  name: 'calls',
  concurrency: 1,
  agent: ({ vars }) => agent(vars.run, shop),
  cases: Array.from({ length: runs }, (_, run) => ({ id: `run-${run}`, input: 'Go', vars: { run } })),
  checks: [checks.contains('Done')],
});
