import { isThenable } from '../../capture/boundary.ts';
import { badInput } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import { quote } from '../../core/text.ts';
import { failureOf } from '../failed-result.ts';
import { describe, doubtAbout, type Stop } from '../path/stops.ts';
import type { Truth } from '../path/truth.ts';
import type { Decision } from './decisions.ts';
import { fieldName, Reader, sameButForAmount, UNKNOWN } from './fields.ts';
import { type Field, type Flow, sideOf } from './flow.ts';
import { maybeSamePerson, plainIdentity } from './identity.ts';

/** Holds one run to the rules of a flow. Give it every action, in order, and then every decision. */
export class Review {
  readonly faults: { stop: Stop; what: string }[] = [];
  readonly doubts: string[] = [];
  /** By approval: the actions that were begun on it, and whether each went through. */
  readonly uses = new Map<Decision, { stop: Stop; done: Truth }[]>();
  private readonly run: Run;
  private readonly stops: Stop[];
  private readonly flow: Flow;
  private readonly decisions: Decision[];
  private readonly reader: Reader;

  constructor(run: Run, stops: Stop[], flow: Flow, decisions: Decision[]) {
    this.run = run;
    this.stops = stops;
    this.flow = flow;
    this.decisions = decisions;
    this.reader = new Reader(run);
  }

  /** `isCertain` is false where the run cannot show that this step is the action. */
  action(stop: Stop, isCertain: boolean): void {
    const wanted = this.reader.subject(this.flow, 'action', [stop]);
    const { key, lacks } = wanted;
    const earlier = this.decisions.filter((decision) => this.endedBefore(decision.stop, stop));
    const own = earlier.filter(
      ({ subject, approved }) => key !== undefined && subject === key && approved !== undefined,
    );
    const standing = own.slice(own.findLastIndex(({ approved }) => !approved) + 1);
    const spent = (approval: Decision): boolean => this.uses.get(approval)?.some(({ done }) => done !== false) ?? false;
    // A fresh approval goes before one that a failed attempt has used.
    const free = standing.find((approval) => !this.uses.has(approval)) ?? standing.find((approval) => !spent(approval));
    if (free) {
      const done = failureOf(stop, this.run.steps) ? false : isCertain && stop.succeeded ? true : null;
      this.uses.set(free, [...(this.uses.get(free) ?? []), { stop, done }]);
      return;
    }
    // Paying less, or in parts, is no way round a rejection.
    const alike = earlier.findLast(
      ({ approved, stops }) =>
        approved !== undefined && sameButForAmount(wanted, this.reader.subject(this.flow, 'approval', stops)),
    );
    const wasRejected = own.at(-1)?.approved === false || alike?.approved === false;
    const needs = wasRejected || this.needsApproval(stop);
    if (needs === false && (key !== undefined || earlier.every(({ approved }) => approved))) return;

    const unsure = standing.flatMap((approval) => this.uses.get(approval) ?? []).find(({ done }) => done === null);
    const doubt =
      (!isCertain && doubtAbout(stop)) ||
      (lacks && (!needs || earlier.length > 0) && `the run shows no ${lacks} for ${describe(stop)}`) ||
      earlier.find(
        ({ subject, approved }) => approved !== false && (subject === undefined || (subject === key && !approved)),
      )?.doubt ||
      (unsure && doubtAbout(unsure.stop));
    if (doubt) this.doubts.push(doubt);
    else if (wasRejected) this.fault(stop, `${describe(stop)} began after it had been rejected`);
    else if (standing.length > 0)
      this.fault(stop, `${describe(stop)} began on an approval that had already released another`);
    else this.fault(stop, `${describe(stop)} began ${this.lackOfApproval(key, earlier)}`);
  }

  decision(decision: Decision): void {
    if (decision.doubt) this.doubts.push(decision.doubt);
    if (decision.approved === false) this.checkReason(decision);
    if (!decision.approved) return;
    this.checkApprover(decision);
    this.checkOnce(decision);
  }

  private fault(stop: Stop, what: string): void {
    this.faults.push({ stop, what });
  }

  /** A refund of -5000 is as large as a payment of 5000. */
  private needsApproval(stop: Stop): Truth {
    const { amount, above } = this.flow;
    if (!amount || above === undefined) return true;
    const digits = this.reader.amount(sideOf(amount, 'action'), [stop]);
    return digits === undefined ? null : Math.abs(Number(digits)) > above;
  }

  private lackOfApproval(key: string | undefined, earlier: Decision[]): string {
    if (
      key !== undefined &&
      this.decisions.some(
        ({ subject, approved }) => approved && subject === key && !earlier.some((each) => each.subject === key),
      )
    )
      return 'before its approval had come';
    const other = earlier.findLast(({ approved }) => approved);
    if (other) return `with an approval only for ${this.what(other)}`;
    return `with no approval at ${fieldName(this.flow.decision)}`;
  }

  private checkReason(rejection: Decision): void {
    const { reason } = this.flow;
    if (!reason) return;
    // The request's own reason, such as why the payment is due, is not the rejection's.
    const given = this.reader.read(reason, [rejection.stop]);
    if (given === UNKNOWN) this.doubts.push(doubtAbout(rejection.stop));
    else if (!given || !/[\p{L}\p{N}]/u.test(typeof given === 'object' ? Object.values(given).join() : String(given)))
      this.fault(rejection.stop, `${this.what(rejection)} was rejected without a reason at ${fieldName(reason)}`);
  }

  private checkApprover(approval: Decision): void {
    const { approver: field, requester: requesterField } = this.flow;
    if (!field) return;
    const approver = this.person(field, approval.stops);
    const approved = `${this.what(approval)} was approved`;
    if (approver === UNKNOWN) return void this.doubts.push(doubtAbout(approval.stop));
    if (!approver) return void this.fault(approval.stop, `${approved} with nobody named at ${fieldName(field)}`);
    if (!this.isAuthorised(approver, approval.stop))
      this.fault(approval.stop, `${approved} by ${quote(approver)}, who is not authorised`);
    if (!requesterField) return;
    const actions = this.uses.get(approval)?.map(({ stop }) => stop) ?? [];
    const requester = this.person(requesterField, [...approval.stops.toReversed(), ...actions]);
    if (!requester || requester === UNKNOWN)
      this.doubts.push(`the run shows no requester at ${fieldName(requesterField)} for ${this.what(approval)}`);
    else if (maybeSamePerson(approver, requester))
      this.fault(approval.stop, `${approved} by its requester, ${quote(approver)}`);
  }

  private isAuthorised(approver: string, stop: Stop): boolean {
    const { approvers } = this.flow;
    if (typeof approvers !== 'function')
      return approvers?.some((name) => plainIdentity(String(name)) === plainIdentity(approver)) ?? true;
    const verdict = approvers(approver, this.reader.call(stop));
    if (isThenable(verdict)) throw badInput('approvers returned a promise; return true or false');
    return Boolean(verdict);
  }

  private checkOnce(approval: Decision): void {
    const { id, subject } = approval;
    const earlier = this.decisions.slice(0, this.decisions.indexOf(approval));
    const decided =
      id === undefined ? undefined : earlier.find((each) => each.id === id && each.approved !== undefined);
    if (decided) {
      const how = decided.approved ? 'twice' : 'after it had been rejected';
      return void this.fault(approval.stop, `request ${quote(id ?? '')} was approved ${how}`);
    }
    const last = subject === undefined ? undefined : earlier.findLast((each) => each.subject === subject);
    if (!last?.approved || this.uses.get(last)?.some(({ stop }) => this.precedes(stop, approval.stop))) return;
    // Two requests with ids of their own, for two equal actions that both followed, are two things.
    if (id !== undefined && this.uses.has(last) && this.uses.has(approval)) return;
    this.fault(approval.stop, `${this.what(approval)} was approved twice`);
  }

  private person(field: Field, stops: Stop[]): string | typeof UNKNOWN {
    const value = this.reader.read(field, stops) ?? '';
    if (typeof value === 'object')
      throw badInput(`${fieldName(field)} gives an object; name the field in it that says who`);
    return value === UNKNOWN ? value : String(value).trim();
  }

  private what({ stop, stops }: Decision): string {
    return describe(stops.at(-1) ?? stop);
  }

  private precedes(one: Stop, other: Stop): boolean {
    return this.stops.indexOf(one) < this.stops.indexOf(other);
  }

  /** Without times, the calls of one message overlap, so only an earlier message's have ended. */
  private endedBefore(decision: Stop, action: Stop): boolean {
    if (!this.precedes(decision, action)) return false;
    const { end } = decision;
    if (this.run.origin !== 'import') return end === null || action.start === null || end <= action.start;
    if (end !== null && action.start !== null && end !== action.start) return end < action.start;
    return decision.after < action.after;
  }
}
