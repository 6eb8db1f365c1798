import type { ReactNode } from 'react';

export const experimentPages: ReactNode = null;
