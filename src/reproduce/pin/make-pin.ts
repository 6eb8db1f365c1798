import { wasCutShort } from '../../core/run.ts';
import { AGENT_CHECK } from '../../core/score.ts';
import type { ScoredRun } from '../../store/store.ts';
import type { ResolvedSuite } from '../../suite/cases.ts';
import type { Pin } from '../../suite/pins/pin.ts';
import { pinnedSuite } from '../../suite/pins/pinned-suite.ts';
import { betterForm, LIKELIEST_FORM, observedCalls } from '../observed.ts';
import { type Confirmation, confirm } from './confirm.ts';
import { draftPins } from './draft.ts';
import { pseudonymised, pseudonymsFor } from './personal-values.ts';
import type { Pseudonyms } from './pseudonyms.ts';

export interface PinSettings {
  id?: string;
  replace?: string[];
  keep?: string[];
  keepPersonal?: boolean;
}

export interface Pinning extends Confirmation {
  pin: Pin;
  pseudonyms: Pseudonyms | undefined;
  /** It fails with the original personal values, and not with their fakes. */
  needsOriginals: boolean;
  /** Tools that reach the world by ways that are not recorded, and so are pinned by their results. */
  wholeTools: string[];
}

/** The simplest pin of a run that still fails, or the simplest one where none does. */
export async function makePin(recorded: ScoredRun, suite: ResolvedSuite, settings: PinSettings): Promise<Pinning> {
  const wholeTools: string[] = [];
  const crashed = wasCutShort(recorded.run) || recorded.scores.some(({ check }) => check === AGENT_CHECK);
  let form = LIKELIEST_FORM;
  for (;;) {
    const drafts = draftPins(recorded, suite, settings.id, wholeTools, form);
    const [plain] = drafts as [Pin];
    // A check that looks for a value could never find its fake, and the suite holds that value anyway.
    const checks = pinnedSuite(suite, { pins: [plain] }).cases?.[0]?.checks ?? [];
    const inChecks = checks.map(({ name, source = '' }) => `${name} ${source}`).join('\n');
    const pseudonyms = settings.keepPersonal
      ? undefined
      : pseudonymsFor(drafts, recorded.run, { ...settings, inChecks });
    const tried: (Confirmation & { pin: Pin })[] = [];
    for (const draft of drafts) {
      // Through JSON, so that what is confirmed is what the file will give.
      const pin: Pin = JSON.parse(JSON.stringify(pseudonyms ? pseudonymised(draft, pseudonyms) : draft));
      tried.push({ pin, ...(await confirm(pin, suite, crashed)) });
      if (tried.at(-1)?.failed || tried.at(-1)?.blockedTool) break;
    }
    const blocked = tried.at(-1)?.blockedTool;
    if (blocked !== undefined && !wholeTools.includes(blocked)) {
      wholeTools.push(blocked);
      continue;
    }
    const last = tried.at(-1)?.run;
    const better = last && betterForm(form, last, observedCalls(recorded.run, form));
    if (better) {
      form = better;
      continue;
    }
    const best = (tried.find(({ failed }) => failed > 0) ?? tried[0]) as (typeof tried)[number];
    const hasFakes = Object.keys(pseudonyms?.counts ?? {}).length > 0;
    const needsOriginals = best.failed === 0 && hasFakes && (await confirm(plain, suite, crashed)).failed > 0;
    return { ...best, pseudonyms, needsOriginals, wholeTools };
  }
}
