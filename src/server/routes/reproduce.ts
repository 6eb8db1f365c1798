import type { Browsing } from '../browsing.ts';

export function reproduceRoutes(_browsing: Browsing): void {}
