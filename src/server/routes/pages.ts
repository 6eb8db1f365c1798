import { etag } from 'hono/etag';
import { contentPolicy, viewerFile, viewerPage } from '../../report/viewer-files.ts';
import type { App } from '../context.ts';

const SECTIONS = ['experiments', 'runs', 'audits', 'production', 'review'];
const FILES = { 'viewer.js': 'text/javascript', 'viewer.css': 'text/css' } as const;
const POLICY = `${contentPolicy({ script: "'self'", style: "'self'", connect: "'self'" })}; frame-ancestors 'none'`;

/** They hold nothing of the store, so they need no token: the page asks for one. */
export function pageRoutes(app: App): void {
  const page = viewerPage('<link rel="stylesheet" href="/viewer.css">', '<script src="/viewer.js"></script>');
  app.on('GET', ['/', ...SECTIONS.map((section) => `/${section}/*`)], (c) =>
    c.html(page, 200, { 'content-security-policy': POLICY }),
  );
  for (const [name, type] of Object.entries(FILES)) {
    const headers = { 'content-type': `${type}; charset=utf-8`, 'cache-control': 'no-cache' };
    app.get(`/${name}`, etag(), (c) => c.body(viewerFile(name as keyof typeof FILES), 200, headers));
  }
}
