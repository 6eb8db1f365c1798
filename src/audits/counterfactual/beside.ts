import { sha256 } from '../../core/hash.ts';

/** The id of the audit beside an experiment. It follows from the other's, so that --resume and the viewer find it. */
export function counterfactualId(experiment: string): string {
  return sha256(`${experiment} counterfactual`).slice(0, experiment.length);
}
