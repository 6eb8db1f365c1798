import type { ReactNode } from 'react';

export const auditPages: ReactNode = null;
