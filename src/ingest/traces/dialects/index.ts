import type { SpanDialect } from '../reading.ts';
import { genAi } from './genai.ts';
import { general } from './general.ts';
import { googleAdk } from './google-adk.ts';
import { openInference } from './openinference.ts';
import { openLlmetry } from './openllmetry.ts';
import { vercelAi } from './vercel-ai.ts';

/** Where two dialects describe the same span, the earlier one is believed. */
export const DIALECTS: readonly SpanDialect[] = [vercelAi, openInference, googleAdk, openLlmetry, genAi, general];
