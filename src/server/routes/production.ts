import type { Browsing } from '../browsing.ts';

export function productionRoutes(_browsing: Browsing): void {}
