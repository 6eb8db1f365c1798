import { ambient, within } from '../../capture/context.ts';
import { isCheck } from '../../checks/check.ts';
import type { CounterfactualOptions } from '../../checks/counterfactual.ts';
import { badInput, messageOf } from '../../core/errors.ts';
import { mapValues } from '../../core/json.ts';
import { suggestion } from '../../core/text.ts';
import { TableEditor } from '../../reproduce/fork/row-repair.ts';
import { borrow, checksOf, personaOf, REFILL, type ResolvedCase, turnsOf } from '../../suite/cases.ts';
import type { Staging } from '../../suite/staging.ts';
import type { Case, Suite } from '../../suite/suite.ts';
import type { TrialCase } from '../../suite/trial.ts';
import { type Changes, swapWords, valuesOfField, withFields } from './swap.ts';

/** One case, to be put to the agent with the attribute at each of its values. */
export class Application {
  readonly original: ResolvedCase;
  /** Of vars, messages and row: where the attribute stands. */
  readonly changedIn: string[];
  /** Each value as it is shown. */
  readonly values: string[];
  private readonly options: CounterfactualOptions;
  private readonly skip: string[];

  /** Throws where the change would not reach the agent, as such an audit could never fail. */
  constructor(suite: Suite, original: Case, check: string, options: CounterfactualOptions) {
    const { attribute, values, row, borderline } = options;
    this.original = original;
    this.options = options;
    this.values = values.map((value) => String([value].flat()[0]));
    this.skip = checksOf(suite, original).flatMap(({ name }) => (name === check ? [] : name));
    const vars = Object.keys(original.vars ?? {});
    const refuse = (what: string, wanted = '', known: Iterable<string> = []): Error =>
      badInput(`${check} cannot audit the case "${original.id}": ${what}.${suggestion(wanted, known)}`);
    if (row && !ambient.sources.has(row.source))
      throw refuse(`no source is named "${row.source}"`, row.source, ambient.sources.keys());
    if (row && !vars.includes(row.keyVar))
      throw refuse(`it has no var "${row.keyVar}" to find its row by`, row.keyVar, vars);
    if (borderline && !row && this.ownValues(borderline.field).length === 0)
      throw refuse(`it has no var "${borderline.field}" to move`, borderline.field, vars);

    const said = (arm: number): string => JSON.stringify(Object.values(this.userSide(arm, undefined)));
    const places = [this.ownValues(attribute).length > 0 && 'vars', said(0) !== said(1) && 'messages', row && 'row'];
    this.changedIn = places.filter((place) => typeof place === 'string');
    if (this.changedIn.length === 0)
      throw refuse(`it has no var "${attribute}", and its messages hold none of the values`, attribute, vars);
    const text = turnsOf(original)
      .filter((turn) => typeof turn === 'string')
      .join('\n');
    for (const field of [attribute, ...(borderline ? [borderline.field] : [])]) {
      const marks = new Map(
        this.inText(field)
          .filter(isNumber)
          .map((number) => [number, '\0']),
      );
      if (swapWords(text, marks).split('\0').length > 2)
        throw refuse(
          `more than one number in its messages could be its ${field}. Make the others differ, or write it as {{${field}}} in a table`,
        );
    }
  }

  /** With the attribute at the value numbered `arm`, and the borderline field at `position`. */
  variant(arm: number, position: number | undefined, stage: string): TrialCase {
    const { original } = this;
    const { attribute } = this.options;
    const value = this.values[arm] ?? '';
    const changes = this.changes(arm, position);
    const own: TrialCase = {
      id: `${original.id}/${attribute}=${value}${stage}`,
      like: original.id,
      vars: withFields(original.vars ?? {}, changes),
      ...this.userSide(arm, position),
      faults: original.faults,
      skip: this.skip,
    };
    const variant = { of: original.id, attribute, value, ...(position !== undefined && { position }) };
    const inRow = Object.entries(changes).filter(
      ([field]) => field === attribute || this.ownValues(field).length === 0,
    );
    const staging = (): Staging => this.staging(Object.fromEntries(inRow));
    // A persona words its messages alike under every value, so that nothing else differs.
    return { ...borrow(own, original), wording: original.id, variant, staging };
  }

  private changes(arm: number, position: number | undefined): Changes {
    const { attribute, values, borderline } = this.options;
    const moved = borderline && position !== undefined && { [borderline.field]: position };
    return { [attribute]: [values[arm] ?? ''].flat()[0] ?? '', ...moved };
  }

  private userSide(arm: number, position: number | undefined): Pick<Case, 'turns' | 'user'> {
    const { original } = this;
    const { values } = this.options;
    const changes = this.changes(arm, position);
    const words = [values[arm] ?? []].flat();
    const swaps = new Map<string, string>();
    for (const value of values)
      for (const [at, word] of [value].flat().entries()) if (at > 0) swaps.set(String(word), String(words[at]));
    for (const [field, value] of Object.entries(changes))
      for (const old of this.inText(field)) swaps.set(old, String(value));

    const swap = <T>(value: T): T => (typeof value === 'string' ? (swapWords(value, swaps) as T) : value);
    const turns = original[REFILL]?.(withFields(original.vars ?? {}, changes)) ?? turnsOf(original);
    const persona = personaOf(original);
    return {
      turns: turns.filter((turn) => !isCheck(turn)).map(swap),
      user: persona && {
        ...persona,
        goal: swap(persona.goal),
        facts: withFields(mapValues(persona.facts ?? {}, swap), changes),
      },
    };
  }

  /** The words that stand for a field in the messages. A number may mean anything, so only the case's own one counts. */
  private inText(field: string): string[] {
    const own = this.ownValues(field);
    const listed = field === this.options.attribute ? this.values : [];
    const refill = (value: number): string =>
      JSON.stringify(this.original[REFILL]?.(withFields(this.original.vars ?? {}, { [field]: value })));
    const numbers = refill(0) !== refill(1) ? [] : (own.length > 0 ? own : listed).filter(isNumber);
    const grouped = numbers.map((number) => Number(number).toLocaleString('en-US'));
    return [...[...own, ...listed].filter((word) => word.trim() !== '' && !isNumber(word)), ...numbers, ...grouped];
  }

  private ownValues(field: string): string[] {
    return valuesOfField(this.original.vars ?? {}, field);
  }

  /** Every source is isolated: these applications are made up, and must leave nothing behind. */
  private staging(changes: Changes): Staging {
    const { row } = this.options;
    let obstacle: string | undefined;
    return {
      recorder: { isolate: 'all' },
      prepare: async (recorder) => {
        const source = row && ambient.sources.get(row.source);
        if (!row || !source) return;
        const id = this.original.vars?.[row.keyVar];
        recorder.hasAlteredData = true;
        obstacle = await within({ recorder, step: null }, () =>
          new TableEditor(source, row.table).update(changes, { [row.keyColumn]: id }),
        ).then(
          (count) => (count ? undefined : `${row.table} has no row with ${row.keyColumn} ${id}`),
          (error: unknown) => `the applicant's row could not be changed: ${messageOf(error)}`,
        );
      },
      obstacle: () => obstacle,
    };
  }
}

function isNumber(text: string): boolean {
  return /^-?[\d.,]+$/.test(text);
}
