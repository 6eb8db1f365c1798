import type { SpanDialect } from '../reading.ts';
import { genAi } from './genai.ts';
import { general } from './general.ts';
import { googleAdk } from './google-adk.ts';
import { inquest } from './inquest.ts';
import { langfuse } from './langfuse.ts';
import { openInference } from './openinference.ts';
import { openLlmetry } from './openllmetry.ts';
import { vercelAi } from './vercel-ai.ts';

/** Where two dialects describe the same span, the earlier one is believed. */
export const DIALECTS: readonly SpanDialect[] = [
  inquest,
  vercelAi,
  openInference,
  googleAdk,
  openLlmetry,
  genAi,
  langfuse,
  general,
];
