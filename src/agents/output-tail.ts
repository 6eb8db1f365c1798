import type { Secrets } from '../core/secrets.ts';
import { printable } from '../core/text.ts';

const KEPT = 16_000;
const SHOWN = 2000;

/** The end of what a process wrote that was not for us. */
export class OutputTail {
  private text = '';

  add(text: string): void {
    this.text += text;
    // Not at every line, as each cut copies all that is kept.
    if (this.text.length > 2 * KEPT) this.text = this.text.slice(-KEPT);
  }

  /** More is held than is shown, so that a secret is still whole when it is looked for. */
  shown(secrets: Secrets): string {
    return printable(secrets.redactText(this.text)).slice(-SHOWN).trim();
  }
}
