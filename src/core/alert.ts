/** Something that a monitor noticed. It holds names and figures, and nothing that a person said. */
export interface Alert {
  /** Follows from what happened, so that a second process, or a restart, seals no second one. */
  id: string;
  /** The suite whose monitor raised it. */
  monitor: string;
  kind: string;
  /** The check or model that it is about; null for the whole service. */
  subject: string | null;
  state: 'firing' | 'resolved';
  raisedAt: string;
  message: string;
  /** The ids of some runs that show it. */
  runs: string[];
  /** How far the monitor had read the ledger. One that is behind this has nothing to add. */
  position: number;
  /** The figures at which it resolves. They are fixed as it fires, so that the fault cannot become the norm. */
  resolvesAt?: Record<string, number>;
}
