import type { ReactNode } from 'react';

/** The routes `runs/:id/drift`, `runs/:id/replay` and `runs/:id/explain`. Mount them beside `runs/:id`. */
export const againPages: ReactNode = null;
