import { isThenable } from '../capture/boundary.ts';
import { badInput } from '../core/errors.ts';
import type { Run } from '../core/run.ts';
import { blame } from './blame.ts';
import { type Check, type Finding, isCheck } from './check.ts';

/** Passes where `check` fails, and fails where it passes. An error or an unknown stays what it is. */
export function not(check: Check): Check {
  if (!isCheck(check)) throw badInput("not() takes a check, as in checks.not(checks.contains('sorry')).");
  if (check.audit) throw badInput(`${check.name} is an audit, and cannot be negated.`);
  // The value is dropped: a floor on it would reward what the negation forbids.
  const negate = ({ value: _value, blame: _blame, outcome, ...rest }: Finding, run: Run): Finding =>
    blame({ ...rest, outcome: outcome === 'pass' ? 'fail' : outcome === 'fail' ? 'pass' : outcome }, () =>
      check.passesAt?.(run),
    );
  return {
    ...check,
    passesAt: undefined,
    name: `not ${check.name}`,
    evaluate(run, context) {
      const found = check.evaluate(run, context);
      return isThenable(found) ? Promise.resolve(found).then((late) => negate(late, run)) : negate(found, run);
    },
  };
}

/** The same check under another name, which reports and the gate's floors use. */
export function named(name: string, check: Check): Check {
  if (typeof name !== 'string' || name === '' || !isCheck(check)) {
    throw badInput("named() takes a name and a check, as in checks.named('apologises', checks.contains('sorry')).");
  }
  return {
    ...check,
    name,
    source: `${check.name} ${check.source ?? ''}`,
    evaluate: (run, context) => check.evaluate(run, context),
  };
}

/** Builds a check from each run, for expectations that its `vars` or `metadata` hold. No check means not applicable. */
export function forRun(name: string, build: (run: Run) => Check | undefined): Check {
  if (typeof name !== 'string' || name === '' || typeof build !== 'function') {
    throw badInput(
      "forRun() takes a name and a function, as in checks.forRun('answer', (run) => checks.contains(run.vars.answer)).",
    );
  }
  return {
    name,
    source: build.toString(),
    evaluate(run, context) {
      const check = build(JSON.parse(JSON.stringify(run)) as Run);
      if (check === undefined) return { outcome: 'skipped', reason: 'no check applies to this run' };
      if (!isCheck(check)) throw badInput('its function must return a check, or undefined');
      if (check.live || check.peer || check.audit)
        throw badInput(`${check.name} must be known before the run. Put it in the case's own checks`);
      return check.evaluate(run, context);
    },
  };
}
