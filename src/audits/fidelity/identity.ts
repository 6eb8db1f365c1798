import { badInput } from '../../core/errors.ts';
import { tally } from '../../stats/distances.ts';
import { countDistinct, sortedValues } from '../../stats/ranks.ts';
import { type Column, columnOf, isNumeric, type Table } from '../../tables/table.ts';
import { refuseMisread } from './misread.ts';

/** What a column holds when its values stand for someone or something, and so have no distribution to keep. */
export type Identity =
  'id' | 'code' | 'email' | 'first-name' | 'last-name' | 'name' | 'phone' | 'address' | 'free-text';

/** Columns by name, for when the guess is wrong. */
export interface IdentityOptions {
  id?: string[];
  keep?: string[];
}

const PERSON =
  'full|customer|client|user|employee|patient|student|applicant|contact|person|member|owner|holder|display|manager|' +
  'author|buyer|seller|sender|recipient|candidate|passenger|guest|driver|doctor|agent|legal|billing|shipping|cust|emp|' +
  'spouse|partner|parent|mother|father|child|guardian|kin|beneficiary|payee|payer|borrower|tenant|teacher|nurse|' +
  'physician|supervisor|assignee|reviewer|approver|cardholder|subscriber|caller|rep';

// Against the header's words, in lower case and with one space between them.
const ID = /(^| )(id|uuid|guid|ssn|iban|passport)$|^id |^(user|customer|order|account|invoice|card) ?(id|no|number)$/;
const PHONE = /(^| )(phone|telephone|mobile|tel|fax)( number| no)?$/;
const TEXT_HEADERS: [RegExp, Identity][] = [
  [/(^| )((first|given|middle|nick|preferred|f|m) ?(name|nm)|forename)( ?\d)?$/, 'first-name'],
  [/(^| )((last|family|maiden|l) ?(name|nm)|surname)( ?\d)?$/, 'last-name'],
  [new RegExp(`^name$|^name of (the )?(${PERSON})$|(^| )(${PERSON}) ?name$`), 'name'],
  [/(^| )(ip|mac) address$/, 'id'],
  [/(^| )(address|street)( line)? ?\d?$/, 'address'],
];
/** These may as well hold a kind, as in `customer: returning`, so the values must look like names too. */
const ROLE = new RegExp(`(^| )(${PERSON}|by)( ?\\d)?$|^(first|last)$`);
const FULL_NAME = /^\p{Lu}[\p{L}'’.-]*,?( [\p{L}'’.-]+){0,3} \p{Lu}[\p{L}'’.-]*$/u;
const WORDS = /^\p{L}[\p{L}'’., -]*$/u;
export const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
const EMAIL = /^[^\s@]+@[^\s@]+\.[^\s@]+$/;
/** With fewer values, any column may happen to have no repeats. */
const ENOUGH = 20;

export function identitiesOf(table: Table, { id = [], keep = [] }: IdentityOptions): Map<Column, Identity> {
  const [ids, kept] = [id, keep].map((names) => names.map((name) => columnOf(table, name))) as [Column[], Column[]];
  const identities = new Map<Column, Identity>();
  for (const column of table.columns) {
    if (ids.includes(column) && kept.includes(column))
      throw badInput(`"${column.name}" is given to both --id and --keep. Choose one.`);
    const guessed = kept.includes(column) ? undefined : guess(column);
    const isSettled = ids.includes(column) || kept.includes(column);
    if (column.kind === 'text' && !isSettled && [undefined, 'code', 'free-text'].includes(guessed))
      refuseMisread(column, table.name);
    const identity = ids.includes(column) && (guessed ?? 'code') === 'code' ? 'id' : guessed;
    if (identity && column.kind !== 'boolean' && column.kind !== 'date') identities.set(column, identity);
    else if (identity) throw badInput(`--id takes text or numbers, and "${column.name}" holds ${column.kind}s.`);
  }
  return identities;
}

/** Whether a value names someone, whichever column holds it. */
export function isIdentifier(label: string): boolean {
  return /\S@\S|\d(\D?\d){8}/.test(label) || UUID.test(label);
}

/** Whatever --keep says. */
export function looksLikeIdentity(column: Column): boolean {
  return guess(column) !== undefined;
}

function guess(column: Column): Identity | undefined {
  if (column.kind === 'boolean' || column.kind === 'date') return undefined;
  const header = column.name
    .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
    .toLowerCase()
    .replace(/[^\p{L}\d]+/gu, ' ')
    .trim();
  if (isNumeric(column)) {
    if (!column.values.every((value) => Number.isInteger(value) || Number.isNaN(value))) return undefined;
    if (PHONE.test(header) && column.values.some((value) => value >= 1e6)) return 'phone';
    return ID.test(header) || isRowNumber(column.values) ? 'id' : undefined;
  }
  const some = column.labels.slice(0, 200);
  const mostly = (pattern: RegExp): boolean => some.filter((label) => pattern.test(label)).length * 2 > some.length;
  if (mostly(EMAIL)) return 'email';
  if (ID.test(header) || mostly(UUID)) return 'id';
  if (PHONE.test(header)) return 'phone';
  const named = TEXT_HEADERS.find(([pattern]) => pattern.test(header));
  if (named) return named[1];
  if (ROLE.test(header) && (mostly(FULL_NAME) || (some.length >= ENOUGH && mostly(WORDS)))) return 'name';
  const { present, distinct } = uniqueness(column);
  if (present < ENOUGH || distinct < 0.8 * present) return undefined;
  return some.some((label) => label.includes(' ')) ? 'free-text' : 'code';
}

/** 0, 1, 2, … or 1, 2, 3, …, as a data frame's index is saved. */
function isRowNumber(values: Float64Array): boolean {
  const first = values[0] as number;
  return values.length >= ENOUGH && (first === 0 || first === 1) && values.every((value, row) => value === first + row);
}

export function uniqueness(column: Column): { present: number; distinct: number } {
  if (isNumeric(column)) {
    const sorted = sortedValues(column.values);
    return { present: sorted.length, distinct: countDistinct(sorted) };
  }
  const counts = tally(column.codes, column.labels.length).filter((count) => count > 0);
  return { present: counts.reduce((sum, count) => sum + count, 0), distinct: counts.length };
}
