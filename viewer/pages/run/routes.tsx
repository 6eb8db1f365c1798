import type { ReactNode } from 'react';

export const runPages: ReactNode = null;
