import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { delimiter, dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { onTestFinished } from 'vitest';
import { openStore } from '../../src/store/store.ts';
import { ROOT } from '../support/project.ts';
import { PYTHON } from '../support/python.ts';

/** Makes `python3` the tests' interpreter, with the recorder of this checkout. */
export const ENV = { PATH: `${dirname(PYTHON)}${delimiter}${process.env.PATH}`, PYTHONPATH: join(ROOT, 'python/src') };

export async function python(project, file, env = {}) {
  const child = spawn(PYTHON, [file], { cwd: project.dir, env: { ...ENV, ...env } });
  const seen = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].on('data', (text) => {
      seen[name] += text;
    });
  }
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(seen.stderr);
  return { ...seen, json: JSON.parse(seen.stdout || 'null') };
}

/** The runs of the newest experiment, by case. */
export async function runsOf(project) {
  const store = await openStore(project.path('.inquest'), 'read');
  const runs = {};
  for (const id of await store.runIds((await store.findExperiment('latest')).id)) {
    const { run, scores } = await store.run(id);
    runs[run.case] = { ...run, scores };
  }
  await store.close();
  return runs;
}

/** Plays a hosted model that streams "Hello there". It holds back the second word until /next is asked for. */
export async function streamingModel() {
  const asked = [];
  const waiting = [];
  const server = createServer((request, response) => {
    asked.push(request.url);
    if (request.url === '/next') {
      for (const release of waiting.splice(0)) release();
      return response.writeHead(200, { 'content-encoding': 'gzip' }).end(gzipSync('ok'));
    }
    const [first, rest] = request.url.endsWith('/messages') ? ANTHROPIC : OPENAI;
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write(first);
    if (request.headers['x-hold']) waiting.push(() => response.end(rest));
    else response.end(rest);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, asked };
}

const events = (...list) =>
  list.map((data) => `${data.type ? `event: ${data.type}\n` : ''}data: ${JSON.stringify(data)}\n\n`).join('');
const choice = (delta, finish_reason = null) => ({ model: 'gpt-4o', choices: [{ index: 0, delta, finish_reason }] });
const OPENAI = [
  events(choice({ content: 'Hello' })),
  `${events(choice({ content: ' there' }, 'stop'), { choices: [], usage: { prompt_tokens: 5, completion_tokens: 2 } })}data: [DONE]\n\n`,
];
const text = (words) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text: words } });
const ANTHROPIC = [
  events(
    { type: 'message_start', message: { model: 'claude', role: 'assistant', content: [], usage: { input_tokens: 5 } } },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    text('Hello'),
  ),
  events(
    text(' there'),
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage: { output_tokens: 2 } },
    { type: 'message_stop' },
  ),
];
