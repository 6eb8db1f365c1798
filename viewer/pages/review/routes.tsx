import type { ReactNode } from 'react';

export const reviewPages: ReactNode = null;
