import { codeOf } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import { revisionId } from '../../core/span.ts';
import { type SealedAudit, sealedAuditText } from '../../report/audit-view.ts';
import { runDocument, runText } from '../../report/run-view.ts';
import { storeLocation } from '../../store/location.ts';
import type { ScoredRun, Store } from '../../store/store.ts';
import { type CommonOptions, EXIT, type Output } from '../output.ts';
import { withStore } from '../with-store.ts';

export default function show(output: Output, name: string, options: CommonOptions): Promise<number> {
  return withStore(storeLocation(options.store), 'read', async (store) => {
    const found = await runOrAudit(store, name);
    if ('verdict' in found) {
      const { view: _view, ...document } = found;
      output.result(document, () => sealedAuditText(found));
      return EXIT.fine;
    }
    const { run, scores } = found;
    const abandoned = run.experiment === null ? [] : await store.attempts(run.experiment);
    const attempts = abandoned.filter(
      (attempt) => attempt.case === run.case && attempt.trial === run.trial && attempt.id !== run.id,
    );
    const view = { run, scores, attempts, code: await store.code(run.code?.hash), replacedBy: await newer(store, run) };
    output.result(runDocument(view), () => runText(view));
    return EXIT.fine;
  });
}

async function newer(store: Store, { trace }: Run): Promise<string | undefined> {
  if (!trace) return undefined;
  const { revision } = await store.trace(trace.id);
  return revision > trace.revision ? revisionId(trace.id, revision) : undefined;
}

async function runOrAudit(store: Store, name: string): Promise<ScoredRun | SealedAudit> {
  try {
    return await store.findRun(name);
  } catch (noRun) {
    if (codeOf(noRun) !== 'not-found') throw noRun;
    return (await store.findAudit(name).catch((error) => {
      throw codeOf(error) === 'not-found' ? noRun : error;
    })) as SealedAudit;
  }
}
