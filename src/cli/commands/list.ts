import { clip } from '../../core/text.ts';
import { badge, colour } from '../../report/style.ts';
import { storeLocation } from '../../store/location.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export default function list(
  output: Output,
  options: CommonOptions & { experiment?: string; subject?: string },
): Promise<number> {
  return withStore(storeLocation(options.store), 'read', async (store) => {
    const only = options.experiment === undefined ? undefined : await store.findExperiment(options.experiment);
    let count = 0;
    // A trace's run has a longer id.
    const width = !only && (await store.hasTraces()) ? 37 : 18;
    let text = output.json
      ? '['
      : `${colour.dim(`${'RUN'.padEnd(width)}${'EXPERIMENT'.padEnd(18)}${'OUTCOME'.padEnd(14)}TRIAL  CASE`)}\n`;
    for await (const { scores: _scores, ...run } of store.runs(only?.id, options.subject)) {
      const outcome = run.outcome === 'erased' ? colour.dim('ERASED'.padEnd(14)) : badge(run.outcome, 14);
      const columns = `${`${clip(run.id)}  `.padEnd(width)}${(run.experiment ?? '-').padEnd(18)}${outcome}`;
      if (output.json) text += `${count > 0 ? ',' : ''}\n  ${JSON.stringify(run)}`;
      else text += `${columns}${String(run.trial ?? '-').padEnd(7)}${clip(run.case ?? '-')}\n`;
      if (++count % 500 > 0) continue;
      await output.stream(text);
      text = '';
    }
    await output.stream(output.json ? `${text}\n]\n` : text);
    if (only && options.subject === undefined && count < only.planned)
      output.warn(`${only.planned - count} of the ${only.planned} planned runs are missing.`);
    return EXIT.fine;
  });
}
