import { once } from 'node:events';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { redisEngine } from './redis-engine.ts';

test('over TLS it says which host it wants, as a shared front end routes by that', async () => {
  const asked: string[] = [];
  // It stands in for such a front end, and has no certificate, so the connection goes no further.
  const server = createServer({ SNICallback: (name, done) => done(asked.push(name) && new Error('none')) });
  await once(server.listen(0, 'localhost'), 'listening');
  onTestFinished(() => void server.close());
  await expect(redisEngine(`rediss://localhost:${server.address().port}`)).rejects.toThrow();
  expect(asked).toEqual(['localhost']);
});
