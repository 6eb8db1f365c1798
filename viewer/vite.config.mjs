import { defineConfig } from 'vite';

// Under any other value, as when a test runner installs the package, JSX would call what React's production build lacks.
process.env.NODE_ENV = 'production';

// One classic script and one style sheet, so that a report can hold the same two files.
export default defineConfig({
  define: { 'process.env.NODE_ENV': '"production"' },
  build: {
    outDir: '../dist/viewer',
    emptyOutDir: true,
    license: { fileName: 'licences.md' },
    lib: { entry: 'main.tsx', formats: ['iife'], name: 'inquest', fileName: () => 'viewer.js', cssFileName: 'viewer' },
  },
});
