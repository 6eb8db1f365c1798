import { defineConfig } from 'vitest/config';

// Apart from the other tests, as the Dockerfile's steps install and build the package anew.
export default defineConfig({
  test: { include: ['test/deploy/*.test.ts'], maxWorkers: 2, testTimeout: 120_000, hookTimeout: 900_000 },
});
