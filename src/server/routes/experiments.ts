import type { Browsing } from '../browsing.ts';

export function experimentRoutes(_browsing: Browsing): void {}
