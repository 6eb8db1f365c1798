import type { App, ServerContext } from '../context.ts';

export function langfuseRoutes(_app: App, _context: ServerContext): void {}
