import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { hasPython } from '../support/python.ts';
import { ENV, runsOf, streamingModel } from './support.ts';

// The stand-in sends the rest of a reply only once the agent has said that it has the start.
const AGENT = `
import os, httpx
from anthropic import AsyncAnthropic
from openai import OpenAI
URL, HOLD, ASK = os.environ["MODEL"], {"x-hold": "1"}, [{"role": "user", "content": "Hi"}]
openai = OpenAI(base_url=URL, api_key="openai-key-4471", max_retries=0)
anthropic = AsyncAnthropic(base_url=URL, api_key="anthropic-key-4471")
plain = httpx.Client()

def ask_openai(headers):
    for chunk in openai.chat.completions.create(model="gpt-4o", messages=ASK, stream=True, extra_headers=headers):
        yield chunk.choices[0].delta.content if chunk.choices else ""

async def both():
    for text in ask_openai(HOLD):
        if text == "Hello":
            assert plain.get(URL + "/next").text == "ok"
        yield text
    async with anthropic.messages.stream(model="claude", max_tokens=9, messages=ASK, extra_headers=HOLD) as stream:
        async for text in stream.text_stream:
            if text == "Hello":
                async with httpx.AsyncClient(verify=False) as client:
                    await client.get(URL + "/next")
            yield text

def reply(turn):
    if turn.messages[-1]["content"] == "both":
        return both()
    try:
        return "".join(ask_openai({}))
    except Exception as error:
        return type(error).__name__
`;

test.runIf(hasPython())('the real model clients stream as it arrives, meet faults, and replay', async () => {
  const model = await streamingModel();
  const env = { ...ENV, MODEL: model.url };
  const faults = ['rateLimit', 'timeout', 'cut'].map((kind) => ({
    id: kind,
    input: 'a',
    faults: [{ at: 'model', kind }],
  }));
  const cases = [{ id: 'both', input: 'both' }, ...faults];
  const suite = { name: 's', agent: { python: { function: 'agent.py:reply' } }, checks: [{ contains: 'e' }], cases };
  const shop = project({ 'agent.py': AGENT, 'suite.yaml': JSON.stringify(suite) });
  await shop.inquest('run suite.yaml', env);
  const { both, rateLimit, timeout, cut } = await runsOf(shop);

  expect(both.output).toBe('Hello thereHello there');
  expect(both.steps.map(({ kind }) => kind)).toEqual(['model', 'http', 'model', 'http']);
  const heard = { streamed: true, choices: [{ text: 'Hello there' }], usage: { freshInput: 5, output: 2 } };
  expect(both.steps.flatMap((step) => step.model ?? [])).toMatchObject([heard, heard]);
  expect(shop.storeBytes()).not.toContain('key-4471');
  expect([rateLimit.output, timeout.output]).toEqual(['RateLimitError', 'APITimeoutError']);
  expect(cut.output).toMatch(/^(RemoteProtocol|APIConnection)Error$/);

  const calls = model.asked.length;
  expect(await shop.json(`replay ${both.id}`, env)).toMatchObject({ reproduced: true });
  expect(model.asked).toHaveLength(calls);
});
