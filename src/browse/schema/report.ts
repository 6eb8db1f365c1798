/** What a self-contained report holds in place of a server: the answers, by their address. */
export interface Report {
  home: string;
  madeAt: string;
  answers: Record<string, unknown>;
  /** What it left out, and how it differs from the viewer. */
  notes: string[];
}

/** A report holds a counterfactual audit's pairs in the pages that the viewer asks for. */
export const PAIRS_AT_A_TIME = 10;
