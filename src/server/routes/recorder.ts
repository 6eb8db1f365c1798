import type { App, ServerContext } from '../context.ts';

export function recorderRoutes(_app: App, _context: ServerContext): void {}
