import type { Runner } from '../suite/runner.ts';

const GRACE_MS = 3000;

export function stopOnSignal(runner: Pick<Runner, 'stop' | 'cancel'>, warn: (message: string) => void): void {
  let signals = 0;
  const onSignal = (): void => {
    if (++signals === 1) warn('Stopping. Trials under way get 3 seconds to finish; Ctrl-C again cancels them now.');
    runner.stop('interrupted');
    setTimeout(() => runner.cancel(), signals === 1 ? GRACE_MS : 0);
  };
  process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
}

/** Resolves at the first Ctrl-C or SIGTERM. A second one ends the process at once, as it would have. */
export function untilSignal(): Promise<void> {
  return new Promise((resolve) => {
    const onSignal = (): void => {
      process.off('SIGINT', onSignal).off('SIGTERM', onSignal);
      resolve();
    };
    process.on('SIGINT', onSignal).on('SIGTERM', onSignal);
  });
}
