import { defineConfig } from 'tsdown';

const library = { index: 'src/index.ts', matchers: 'src/matchers.ts' };
const node = { platform: 'node', target: 'node20.19', fixedExtension: false };

export default defineConfig([
  {
    ...node,
    entry: {
      ...library,
      cli: 'src/cli/main.ts',
      'append-process': 'src/store/postgres/append-process.ts',
      'explain-job': 'src/reproduce/explain/job-process.ts',
      'watchdog-thread': 'src/suite/watchdog-thread.ts',
    },
    dts: { entry: Object.values(library) },
    // Importing any CommonJS package starts Node's export scanner, which is a third of our time for --help. These two
    // stay dependencies, so that their licences are installed.
    deps: { alwaysBundle: ['commander', 'fastest-levenshtein'] },
    outputOptions: {
      codeSplitting: { groups: [{ name: 'start', test: /src[\\/](core[\\/](errors|text)|store[\\/]location)\.ts$/ }] },
    },
  },
  // Node itself always gets the ES modules, through `module-sync`. This copy is for Jest, whose own loader takes
  // neither those nor `import()` without a flag.
  {
    ...node,
    entry: library,
    format: 'cjs',
    outDir: 'dist/cjs',
    dts: false,
    outputOptions: { dynamicImportInCjs: false },
  },
]);
