/** Something that a monitor noticed. It holds names and figures, and nothing that a person said. */
export interface Alert {
  /** Follows from what happened, so that a second process, or a restart, seals no second one. */
  id: string;
  /** The suite whose monitor raised it. */
  monitor: string;
  kind: string;
  state: 'firing' | 'resolved';
  raisedAt: string;
  message: string;
  /** The ids of some runs that show it. */
  runs: string[];
}
