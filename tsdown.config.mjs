import { createJiti } from 'jiti';
import { defineConfig } from 'tsdown';

const { buildProgram } = await createJiti(import.meta.url).import('./src/cli/program.ts');

/** What the command prints for a flag, for src/cli/launch.ts. */
function answerTo(flag) {
  let text = '';
  const output = { writeOut: (part) => (text += part), getOutHelpWidth: () => 80 };
  try {
    buildProgram().configureOutput(output).parse([flag], { from: 'user' });
  } catch (error) {
    if (error.exitCode !== 0) throw error;
  }
  return text;
}

const library = { index: 'src/index.ts', matchers: 'src/matchers.ts' };
const node = { platform: 'node', target: 'node20.19', fixedExtension: false };

export default defineConfig([
  {
    ...node,
    entry: {
      ...library,
      cli: 'src/cli/launch.ts',
      'append-process': 'src/store/postgres/append-process.ts',
      'explain-job': 'src/reproduce/explain/job-process.ts',
      'watchdog-thread': 'src/suite/watchdog-thread.ts',
    },
    dts: { entry: Object.values(library) },
    // Importing any CommonJS package starts Node's export scanner, which would slow every command. These two stay
    // dependencies, so that their licences are installed.
    deps: { alwaysBundle: ['commander', 'fastest-levenshtein'] },
    define: { ANSWERS: JSON.stringify(['--help', '-h', '--version', '-V'].map((flag) => [flag, answerTo(flag)])) },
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
