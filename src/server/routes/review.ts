import type { Browsing } from '../browsing.ts';

export function reviewRoutes(_browsing: Browsing): void {}
