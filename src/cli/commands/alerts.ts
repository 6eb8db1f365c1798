import { clip } from '../../core/text.ts';
import { alertText, listAlerts } from '../../monitor/alerts.ts';
import { firstLines } from '../../report/style.ts';
import { storeLocation } from '../../store/location.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export default async function alerts(output: Output, options: CommonOptions & { firing?: boolean }): Promise<number> {
  const found = await withStore(storeLocation(options.store), 'read', (store) => listAlerts(store, options.firing));
  output.result(found, () => {
    if (found.length === 0) return [options.firing ? 'No alert is firing.' : 'No alert has been raised.'];
    const entries = found.map((alert) => {
      const example = alert.runs.slice(-1).map((run) => `\n  ${output.command('show', clip(run))}`);
      return `${alert.raisedAt.slice(0, 19)}Z ${clip(alertText(alert), 400)}${example.join('')}`;
    });
    return firstLines(entries, 50, '');
  });
  return options.firing && found.length > 0 ? EXIT.finding : EXIT.fine;
}
