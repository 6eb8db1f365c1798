import { setTimeout as sleep } from 'node:timers/promises';
import { badInput } from '../../core/errors.ts';
import { between, must } from '../../core/rules.ts';
import { decide } from '../../monitor/canary/decide.ts';
import { type Split, Traffic } from '../../monitor/canary/traffic.ts';
import { type CanaryResult, canaryHeadline, canaryText } from '../../monitor/canary/view.ts';
import { sendWebhook, webhookTarget } from '../../monitor/webhook.ts';
import { storeLocation } from '../../store/location.ts';
import { flagValues } from '../flags.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { type SelectionOptions, selectionOf } from '../selection-flags.ts';
import { untilSignal } from '../signals.ts';
import { withStore } from '../with-store.ts';

interface Options extends CommonOptions, SelectionOptions, Split {
  margin?: number;
  alpha?: number;
  watch?: boolean;
  webhook?: string;
}

const RULES = {
  margin: must(between(0, 0.5), 'a share from 0 to 0.5, such as 0.05 for 5 points'),
  alpha: must(between(1e-6, 0.25), 'a chance from 0.000001 to 0.25, such as 0.05'),
};
const EXIT_CODES = { promote: EXIT.fine, 'roll-back': EXIT.finding, hold: EXIT.inconclusive };
const POLL_MS = 1000;

export default async function canary(output: Output, options: Options): Promise<number> {
  const { margin = 0.05, alpha = 0.05 } = flagValues(RULES, options);
  const { by, control, candidate } = options;
  if (control === candidate) throw badInput('--control and --candidate are the same. Name two variants.');
  const webhook = webhookTarget(options.webhook);

  const result = await withStore(storeLocation(options.store), 'read', async (store) => {
    const traffic = new Traffic(store.feed, await selectionOf(store, options), { by, control, candidate });
    const look = (): CanaryResult => {
      const found = decide(traffic.observations(), { margin, alpha });
      return {
        ...found,
        reasons: [...found.reasons, ...traffic.notes()],
        by,
        control: { value: control, ...found.control },
        candidate: { value: candidate, ...found.candidate },
      };
    };
    await traffic.catchUp();
    // A watch is often started with the rollout, before the candidate has had a user.
    const absence = traffic.absence();
    if (absence && !options.watch) throw badInput(absence);
    let latest = look();
    if (!options.watch || latest.decision !== 'hold') return latest;

    const stopping = new AbortController();
    void untilSignal().then(() => stopping.abort());
    if (absence) output.warn(absence);
    output.say(`Watching, as ${absence ? 'a variant has no run yet' : latest.reasons[0]}. Ctrl-C stops.`);
    while (latest.decision === 'hold' && (await sleep(POLL_MS, true, stopping).catch(() => false)))
      if (await traffic.catchUp()) latest = look();
    return latest;
  });

  const delivery = webhook && (await sendWebhook(webhook, { text: canaryHeadline(result), kind: 'canary', ...result }));
  if (delivery && !delivery.delivered) output.warn(`The webhook was not delivered: ${delivery.reason}.`);
  output.result({ ...result, delivered: delivery?.delivered ?? null }, () => canaryText(result));
  return EXIT_CODES[result.decision];
}
