import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InquestError } from '../core/errors.ts';

/** The built viewer: one script and one style sheet, which the server serves and a report holds. */
export function viewerFile(name: 'viewer.js' | 'viewer.css'): string {
  // The first is where the built code finds it, and the second where the source does.
  const found = ['viewer', '../../dist/viewer']
    .map((folder) => join(import.meta.dirname, folder, name))
    .find(existsSync);
  if (!found) throw new InquestError('not-found', 'The viewer has not been built. Run "npm run build".');
  return readFileSync(found, 'utf8');
}

/** `head` and `body` are markup of our own. Nothing from a store may reach them unescaped. */
export function viewerPage(head: string, body: string): string {
  const icon = `<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16' fill='none' stroke='%234f5bd5' stroke-width='2.2'><circle cx='6.5' cy='6.5' r='4.8'/><path d='m10 10 5 5'/></svg>`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>Inquest</title>
<link rel="icon" href="data:image/svg+xml,${icon}">
${head}
</head>
<body>
<div id="root"></div>
<noscript>This page needs JavaScript.</noscript>
${body}
</body>
</html>
`;
}

/** Should a transcript ever become markup, it could still run nothing, load nothing and send nothing. */
export function contentPolicy(sources: { script: string; style: string; connect: string }): string {
  const { script, style, connect } = sources;
  return `default-src 'none'; script-src ${script}; style-src ${style}; connect-src ${connect}; img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
}
