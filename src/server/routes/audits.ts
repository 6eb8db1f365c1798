import type { Browsing } from '../browsing.ts';

export function auditRoutes(_browsing: Browsing): void {}
