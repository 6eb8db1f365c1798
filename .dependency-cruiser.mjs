// The floors of docs/architecture.md, from the ground up. Imports point down, never up, and never in a circle.
const floors = [
  ['core', 'stats'],
  ['capture', 'store', 'tables', 'models'],
  ['agents', 'testers', 'checks', 'ingest'],
  ['suite', 'gate', 'live'],
  ['reproduce', 'audits', 'report', 'monitor', 'browse', 'cluster'],
  ['cli', 'server'],
];
const inside = (folders) => `^src/(${folders.join('|')})/`;

export default {
  forbidden: [
    ...floors.slice(0, -1).map((folders, floor) => ({
      name: `floor-${floor}-imports-down`,
      severity: 'error',
      from: { path: inside(folders) },
      to: { path: '^src/', pathNot: inside(floors.slice(0, floor + 1).flat()) },
    })),
    {
      name: 'folder-has-a-floor',
      severity: 'error',
      from: {},
      to: { path: '^src/[^/]+/', pathNot: inside(floors.flat()) },
    },
    { name: 'no-circles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'no-unresolved', severity: 'error', from: {}, to: { couldNotResolve: true } },
    {
      name: 'only-declared-dependencies',
      severity: 'error',
      from: {},
      to: { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['type-only'] },
    },
  ],
  options: {
    exclude: { path: '\\.test\\.ts$|/fixtures/|test-samples\\.ts$' },
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node', 'default'] },
  },
};
