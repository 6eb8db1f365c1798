import type { SpanDialect } from '../reading.ts';

/** Where two dialects describe the same span, the earlier one is believed. */
export const DIALECTS: readonly SpanDialect[] = [];
