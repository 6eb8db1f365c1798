import { expect, it } from 'vitest';
import { IMPORTS, project } from '../support/project.ts';
import { completion, serve } from '../support/server.ts';

const AGENT = `
import { appendFileSync } from 'node:fs';
import { createInterface } from 'node:readline';
import OpenAI from 'openai';

appendFileSync('starts', '.');
for await (const line of createInterface({ input: process.stdin })) {
  const system = { role: 'system', content: 'Be brief. It is ' + new Date().toISOString() };
  const { choices } = await new OpenAI().chat.completions.create({ model: 'gpt-4o', messages: [system, ...JSON.parse(line).messages] });
  console.log(JSON.stringify({ type: 'reply', text: choices[0].message.content }));
}`;

const SUITE = `${IMPORTS}
import { agents } from 'agent-inquest';
export default defineSuite({
  name: 'proxied',
  agent: agents.command({ run: [process.execPath, 'agent.js'], proxy: { OPENAI_BASE_URL: '{{env.PROVIDER}}/v1' } }),
  cases: [{ id: 'two', turns: ['One', 'Two'] }],
  checks: [checks.maxTokens(2200), checks.contains('Heard Two')],
});`;

it("a command's model calls are steps of its run, and only --rerun starts it again", async () => {
  // A stand-in plays the provider.
  const provider = await serve(({ body }) => completion(`Heard ${body.messages.at(-1).content}`));
  const work = project({ 'agent.js': AGENT, 'suite.js': SUITE }, ['openai']);
  const env = { PROVIDER: provider.url, OPENAI_API_KEY: 'Planted-Credential-1' };
  expect(await work.inquest('run suite.js', env)).toMatchObject({ code: 0 });
  expect(provider.requests[0]).toMatchObject({
    url: '/v1/chat/completions',
    headers: { authorization: 'Bearer Planted-Credential-1' },
  });
  expect(work.storeBytes()).not.toContain('Planted');
  const [shown, plain] = await Promise.all([work.json('show latest'), work.json('replay latest')]);
  expect(shown.steps.map(({ kind, parent }) => `${kind} ${parent}`)).toEqual([
    'remote null',
    'model 0',
    'remote null',
    'model 2',
  ]);
  expect([shown.replayable, plain.reproduced, work.read('starts')]).toEqual(['model-calls', true, '.']);

  expect(await work.json('replay latest --rerun')).toMatchObject({ reproduced: true, outcome: 'pass' });
  work.edit('agent.js', 'Be brief', 'Be kind');
  expect((await work.json('replay latest --rerun')).divergence).toMatchObject({
    kind: 'miss',
    differences: [{ path: 'body.messages[0].content', after: 'Be kind. It is <now>' }],
  });
  // Without the option, the process would ask its real provider.
  work.edit('suite.js', /proxy: .*' }/.exec(SUITE)[0], '');
  expect((await work.json('replay latest --rerun')).divergence.kind).toBe('miss');
  expect([work.read('starts'), provider.requests.length]).toEqual(['...', 2]);
});
