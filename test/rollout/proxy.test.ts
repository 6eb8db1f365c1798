import { expect, test } from 'vitest';
import { ROLES } from '../../src/server/context.ts';
import { recordingProxy, upstreamsIn } from '../../src/server/proxy/routes.ts';
import { completion, serve } from '../support/server.ts';
import { serveParts } from '../support/serving.ts';
import { logged, openShop } from './shop.ts';

test('a proxy recording is pinned and shadowed, on the tool result that the model was told', async () => {
  const [selection, result] = logged('refund', { id: 7 }, { receipt: 'DENIED' });
  // A stand-in plays the provider.
  const provider = await serve(({ body }) =>
    body.messages.length > 2 ? completion('Go away.') : completion(null, { tool_calls: selection.tool_calls }),
  );
  const access = { name: undefined, roles: ROLES };
  const proxy = await serveParts([recordingProxy(upstreamsIn([`${provider.url}/v1`]), access, 600_000)]);
  const opening = [
    { role: 'system', content: 'Be brief.' },
    { role: 'user', content: 'Refund order 7' },
  ];
  for (const messages of [opening, [...opening, selection, result]]) {
    const body = JSON.stringify({ model: 'gpt-4o', messages });
    await (await fetch(`${proxy.url}/chat/completions`, { method: 'POST', body })).text();
  }
  await proxy.close();

  const shop = await openShop(`return (await refund({ id })).receipt === 'DENIED' ? 'Go away.' : 'Done.';`);
  const inquest = async (command) => (await shop.inquest(`${command} --store ${proxy.store.location} --json`)).json;
  expect(await inquest('pin latest --suite suite.mjs')).toMatchObject({ fails: true, failed: 3 });
  expect((await inquest('shadow suite.mjs')).pairs).toMatchObject([{ before: 'fail', after: 'fail' }]);
  expect(shop.server.requests).toEqual([]);
});
