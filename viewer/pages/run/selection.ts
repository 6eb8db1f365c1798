import { useSearchParams } from 'react-router';
import type { RunDetail, ShownMessage } from '../../../src/browse/schema/run-detail.ts';

export interface Selection {
  step?: number | undefined;
  message?: number | undefined;
}

/** The step and message in the URL. With neither, it is the place of the first failure that has one. */
export function useSelection(run: RunDetail): [Selection, (selection: Selection) => void] {
  const [params, setParams] = useSearchParams();
  const read = (name: string, among: readonly unknown[]): number | undefined => {
    const index = /^\d+$/.test(params.get(name) ?? '') ? Number(params.get(name)) : among.length;
    return index < among.length ? index : undefined;
  };
  const select = ({ step, message }: Selection): void => {
    const chosen = {
      ...(step !== undefined && { step: `${step}` }),
      ...(message !== undefined && { message: `${message}` }),
    };
    setParams(Object.keys(chosen).length > 0 ? chosen : { step: 'none' }, { replace: true });
  };
  if (!params.has('step') && !params.has('message'))
    return [run.scores.find(({ place }) => place)?.place ?? { step: run.ending.step }, select];
  return [{ step: read('step', run.steps), message: read('message', run.messages) }, select];
}

/** The address changes at once and the page a moment later, so a key that is held down must go by the address. */
export function stepInAddress(): number | undefined {
  const digits = /[?&]step=(\d+)/.exec(location.href)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** A user's message and all that follows it, up to and without their next. */
export interface Turn {
  from: number;
  to: number;
}

export function turnAround(messages: readonly ShownMessage[], index: number): Turn {
  const from = messages.findLastIndex(({ role }, at) => role === 'user' && at <= index);
  const to = messages.findIndex(({ role }, at) => role === 'user' && at > index);
  return { from: Math.max(0, from), to: to < 0 ? messages.length : to };
}

/** For each message, its turn, counted from 1. What comes before the user speaks is in turn 0. */
export function turnNumbers(messages: readonly ShownMessage[]): number[] {
  let turn = 0;
  return messages.map(({ role }) => (role === 'user' ? ++turn : turn));
}
