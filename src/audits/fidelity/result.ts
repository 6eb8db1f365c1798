import type { Identity } from './identity.ts';

export const FINDING_KINDS = ['privacy', 'mode-collapse', 'missing-category', 'distribution', 'correlation'] as const;

export interface Finding {
  kind: (typeof FINDING_KINDS)[number];
  /** Empty when it is about whole rows. */
  columns: string[];
  message: string;
  /** For a distance between the tables: what was measured, and the most that would have passed. */
  gap?: number;
  limit?: number;
}

export interface Sides<T> {
  real: T;
  synthetic: T;
}

/** A score runs from 0 to 1, which is best. A figure that the values do not define is null. */
export interface ColumnScores {
  type: 'number' | 'date' | 'text' | 'boolean' | Identity;
  missingRate: Sides<number>;
  ksComplement?: number | null;
  mean?: Sides<number | null>;
  variance?: Sides<number | null>;
  varianceRatio?: number | null;
  rangeCoverage?: number | null;
  boundaryAdherence?: number | null;
  tvComplement?: number | null;
  categoryCoverage?: number | null;
  /** Of an identity: distinct values as a share of all its values. */
  uniqueness?: Sides<number | null>;
}

export interface Correlation extends Sides<number | null> {
  similarity: number | null;
}

export interface PairScores {
  columns: [string, string];
  /** Whether the real columns depend on each other. Only such pairs count towards the score. */
  related: boolean;
  pearson?: Correlation;
  spearman?: Correlation;
  /** Why a correlation is null. */
  undefinedBecause?: string;
  contingencySimilarity?: number | null;
  /** Beside it. Null where a column has one class. */
  cramersV?: Sides<number | null>;
}

export interface Copies {
  ofReal: number;
  ofHoldout: number | null;
  /** The share of real rows that equal another by chance. */
  expectedShare: number;
}

export interface ClosestRecord {
  /** Whether only some rows were searched, or searched for. */
  sampled: boolean;
  rows: Sides<number>;
  /** To the closest real row: from another real row, and from a synthetic one. */
  medianDistance: Sides<number>;
  nearCopyShare: Sides<number>;
  /** The share of synthetic rows that are closer to a real row than to one of the hold-out. */
  closerToReal: number | null;
}

export interface FidelityReport {
  verdict: 'pass' | 'fail' | 'inconclusive';
  findings: Finding[];
  rows: Sides<number> & { holdout: number | null };
  noise: 'holdout' | 'split';
  score: { overall: number | null; columns: number | null; pairs: number | null };
  columns: Record<string, ColumnScores>;
  pairs: PairScores[];
  distinctRows: Sides<number> | null;
  copies: Copies | null;
  closestRecord: ClosestRecord | null;
  /** What was sampled, left out or undefined. */
  notes: string[];
}

/** For the terminal: the share of values in each of ten equal bins, or of each of the commonest labels. */
export type Distributions = Map<string, Sides<number[]>>;

export function code(name: string): string {
  return `\`${name}\``;
}

export function figure(value: number): string {
  return String(Number(value.toPrecision(Math.abs(value) >= 1000 ? 6 : 3)));
}

/** With enough digits that a small share does not read as 0. */
export function share(value: number): string {
  return `${Number((value * 100).toPrecision(value < 0.001 ? 1 : value < 0.1 ? 2 : 3))}%`;
}
