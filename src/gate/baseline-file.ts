import { z } from 'zod';
import { badInput, codeOf, isInquestError, messageOf } from '../core/errors.ts';
import { canonical, isDeeper } from '../core/json.ts';
import { MIB, readLimited } from '../core/limits.ts';
import { clip } from '../core/text.ts';
import { BASELINE_FORMAT } from './baseline-text.ts';
import type { Results } from './tally.ts';

const count = z.int().nonnegative().default(0);
const figure = z.number().nonnegative().nullable().default(null);
const optionalText = z.string().nullable().default(null);
const judge = z.record(z.string(), z.json()).transform((settings) => canonical(settings));
const schema = z.object({
  name: z.string(),
  experiment: z.string(),
  models: z.array(z.string()),
  cases: z
    .array(
      z.strictObject({
        id: z.string(),
        category: optionalText,
        version: optionalText,
        ...{ pass: count, fail: count, error: count, crashed: count, inconclusive: count, skipped: count },
        cost: figure,
        latencyMs: figure,
        tester: z.string().optional(),
        judges: z.record(z.string(), judge).optional(),
      }),
    )
    .min(1)
    .refine((cases) => new Set(cases.map(({ id }) => id)).size === cases.length, 'a case is listed twice'),
});

export function readBaselineFile(path: string): Results {
  const remedy = 'Write one with --save-baseline.';
  const text = readText(path, remedy);
  if (/^(<{7}|>{7}) /m.test(text))
    throw badInput(
      `${path} holds an unresolved merge conflict. Resolve it, or write the file again with --save-baseline.`,
    );
  const document = Object(parse(text, path, remedy)) as { inquestBaseline?: unknown };
  if (isDeeper(document, 100)) throw badInput(`${path} is nested more than 100 deep. ${remedy}`);
  if (typeof document.inquestBaseline !== 'number') throw badInput(`${path} is not a baseline file. ${remedy}`);
  if (document.inquestBaseline > BASELINE_FORMAT)
    throw badInput(`${path} has format ${document.inquestBaseline}, which a newer Inquest wrote. Upgrade Inquest.`);
  const { data, error } = schema.safeParse(document);
  if (data) return data;
  const [issue] = error.issues;
  throw badInput(`${path}, at ${z.core.toDotPath(issue?.path ?? [])}: ${issue?.message}. ${remedy}`);
}

function readText(path: string, remedy: string): string {
  try {
    const bytes = readLimited(path, { bytes: 128 * MIB, remedy });
    // The decoder drops a byte-order mark. Windows PowerShell saves as UTF-16.
    return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8', { fatal: true }).decode(bytes);
  } catch (error) {
    if (isInquestError(error)) throw error;
    throw badInput(
      codeOf(error) === 'ENOENT'
        ? `There is no baseline file at ${path}. ${remedy}`
        : `Cannot read ${path}: ${messageOf(error)}. ${remedy}`,
    );
  }
}

function parse(text: string, path: string, remedy: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badInput(`${path} is not JSON: ${clip(messageOf(error))}. ${remedy}`);
  }
}
