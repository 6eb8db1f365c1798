import type { Score } from '../../core/score.ts';

export interface Evaluation {
  name: string;
  value?: number;
  /** A word such as "pass" or "relevant", or a true or false score. */
  label?: string | boolean;
  explanation?: string;
  /** The evaluator itself failed. */
  error?: string;
}

/** Only a label that is itself a verdict decides. A number has no threshold, and "true" may mean "is toxic". */
export function importedScore({ name, value, label, explanation, error }: Evaluation): Score {
  const score = { check: name, ...(value !== undefined && { value }) };
  if (error !== undefined) return { ...score, outcome: 'error', reason: `the sender's evaluator failed: ${error}` };
  const said = `the sender gave ${[label, value].filter((part) => part !== undefined).join(', ') || 'no score'}`;
  const why = explanation ? `: ${explanation}` : '';
  if (/^(pass(ed)?|correct)$/i.test(String(label))) return { ...score, outcome: 'pass', reason: said + why };
  if (/^(fail(ed)?|incorrect)$/i.test(String(label))) return { ...score, outcome: 'fail', reason: said + why };
  return { ...score, outcome: 'inconclusive', reason: `${said}, with no verdict${why}` };
}
