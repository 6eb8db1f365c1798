import { digitsOf, findPatterns } from '../../checks/invariants/personal-patterns.ts';
import { isJsonObject, type Json, tryParse } from '../../core/json.ts';
import { literalPattern } from '../../core/text.ts';
import { mentions } from '../../testers/probes/trace.ts';
import { FAKES, type Kind } from './fakes.ts';

const PEOPLE = 'user|customer|client|patient|member|employee|applicant|student|person|people|contact|account';
const ABOUT_PEOPLE = new RegExp(PEOPLE, 'i');
const THINGS =
  'product|item|plan|file|company|brand|category|shop|store|tool|model|table|column|field|event|host|city|country|street|bank';
/** By the name of a column or field, in snake case. */
const BY_FIELD: [RegExp, Kind][] = [
  [new RegExp(`^(?!.*(?:${THINGS})_?name$).+name$`), 'name'],
  [/(?:^|_)(?:ip|mac|device|national|tax|vat|nhs|insurance|nino|plate)(?:_(?:id|number|no|address))?$/, 'code'],
  [/(?:^|_)e?_?mail(?:_address)?$/, 'email'],
  [/(?:^|_)(?:address(?:_?(?:line)?_?\d)?|street)$/, 'address'],
  [/(?:^|_)(?:dob|birth_?(?:date|day)|date_of_birth)$/, 'birth'],
  [/(?:^|_)(?:phone|mobile|zip|postcode|postal|ssn|passport|licen[cs]e|iban|card)(?:_(?:number|no|code))?$/, 'code'],
  [new RegExp(`(?:^|_)(?:${PEOPLE})_?(?:id|number|no)$`), 'code'],
];
const INTRODUCTION = /\b(?:[Mm]y name is|[Mm]y name's) (\p{Lu}[\p{L}'-]+(?: \p{Lu}[\p{L}'-]+){0,2})/gu;
const IP_ADDRESS = /\b(?!127\.)(?:\d{1,3}\.){3}\d{1,3}\b/g;
/** A shorter value also stands for other things: replacing customer 7 would change order 7. */
const SHORTEST = 3;

/** Replaces personal values, each by the same fake wherever it stands. A fake is random, so it says nothing of its original. */
export class Pseudonyms {
  /** By the value in lower case. */
  private readonly fakes = new Map<string, string>();
  private readonly kinds = new Map<Kind, number>();
  private readonly kept: Set<string>;
  private readonly inChecks: string;
  /** The personal values that were left because a check holds them. */
  readonly neededByChecks = new Set<string>();
  private pattern: RegExp | undefined;

  /** A value that `inChecks` holds is left as it is. */
  constructor(kept: readonly string[], inChecks = '') {
    this.inChecks = inChecks;
    this.kept = new Set(kept.flatMap((value) => [value, ...value.split(/\s+/)]).map((value) => value.toLowerCase()));
  }

  /** How many values of each kind were found. */
  get counts(): Partial<Record<Kind, number>> {
    return Object.fromEntries(this.kinds);
  }

  /** Looks for personal values by their form and by their field. `about` is the table or tool that they came from. */
  find(value: Json | undefined, about = '', field = ''): void {
    if (Array.isArray(value)) for (const item of value) this.find(item, about, field);
    else if (isJsonObject(value)) {
      const isPerson =
        ABOUT_PEOPLE.test(`${about} ${field}`) || Object.keys(value).some((key) => kindOf(key, false) === 'email');
      // A tagged value, such as a date, is still the value of its field.
      for (const [key, item] of Object.entries(value))
        if (key !== '$inquest')
          this.find(item, isPerson && !/item|product/i.test(field) ? 'person' : '', '$inquest' in value ? field : key);
    } else if (typeof value === 'string' || typeof value === 'number')
      this.findInText(String(value), kindOf(field, about === 'person'));
  }

  add(value: string, kind: Kind): void {
    if (kind === 'name' && /\s/.test(value.trim())) {
      for (const word of value.trim().split(/[\s,]+/)) this.add(word, kind);
      return;
    }
    const key = value.toLowerCase();
    if (value.length < (kind === 'name' ? 2 : SHORTEST) || this.fakes.has(key) || this.kept.has(key)) return;
    if (mentions(this.inChecks, value) && this.inChecks.includes(value)) return void this.neededByChecks.add(value);
    const taken = new Set([key, ...this.fakes.keys(), ...[...this.fakes.values()].map((fake) => fake.toLowerCase())]);
    const count = this.kinds.get(kind) ?? 0;
    let fake = FAKES[kind](value, count);
    for (let tries = 1; taken.has(fake.toLowerCase()) && tries < 50; tries++) fake = FAKES[kind](value, count + tries);
    this.kinds.set(kind, count + 1);
    this.fakes.set(key, fake);
    // The same value as a URL spells it, and a number without its separators.
    this.fakes.set(encodeURIComponent(value).toLowerCase(), encodeURIComponent(fake));
    this.fakes.set(key.replaceAll(' ', '+'), this.fakes.get(key.replaceAll(' ', '+')) ?? fake.replaceAll(' ', '+'));
    if (digitsOf(value).length >= 7 && kind !== 'birth') this.fakes.set(digitsOf(value), digitsOf(fake));
    this.pattern = undefined;
  }

  replace<T>(value: T): T {
    if (typeof value === 'string') return this.replaceText(value) as T;
    if (typeof value === 'number') return (Number(this.fakes.get(String(value))) || value) as T;
    if (Array.isArray(value)) return value.map((item) => this.replace(item)) as T;
    if (typeof value !== 'object' || value === null) return value;
    const keyOf = (key: string): string => (/[\d@]/.test(key) ? this.replaceText(key) : key);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [keyOf(key), this.replace(item)])) as T;
  }

  private findInText(text: string, kind: Kind | undefined): void {
    const nested = /^\s*[[{]/.test(text) ? tryParse(text) : undefined;
    if (nested) return void this.find(nested);
    for (const sighting of findPatterns(text.replaceAll('%40', '@'))) this.add(sighting.value, sighting.kind);
    for (const [address] of text.matchAll(IP_ADDRESS)) this.add(address, 'code');
    for (const [, name = ''] of text.matchAll(INTRODUCTION)) this.add(name, 'name');
    if (kind) this.add(kind === 'birth' ? text.replace(/T\d.*/, '') : text, kind);
  }

  private replaceText(text: string): string {
    if (this.fakes.size === 0) return text;
    const literals = [...this.fakes.keys()].sort((a, b) => b.length - a.length).map(literalPattern);
    // A long number also stands inside a code, as in C8821.
    const numbers = literals
      .filter((literal) => /^\d{4,}$/.test(literal))
      .map((digits) => `|(?<=\\p{L})${digits}(?!\\d)`);
    this.pattern ??= new RegExp(
      `(?<![\\p{L}\\p{N}](?<!\\\\[nrt]|%[\\dA-F]{2}))(?:${literals.join('|')})(?=T\\d\\d:|[^\\p{L}\\p{N}]|$)${numbers.join('')}`,
      'giu',
    );
    return text.replace(this.pattern, (found) => {
      const fake = this.fakes.get(found.toLowerCase()) ?? found;
      const isWord = /^\p{L}+$/u.test(found);
      return isWord && found === found.toLowerCase()
        ? fake.toLowerCase()
        : isWord && found === found.toUpperCase()
          ? fake.toUpperCase()
          : fake;
    });
  }
}

/** A bare `name` or `id` is personal only in a record about a person. */
function kindOf(field: string, isPerson: boolean): Kind | undefined {
  const name = field.replace(/([a-z])([A-Z])/g, '$1_$2').toLowerCase();
  if (isPerson && (name === 'name' || name === 'id')) return name === 'name' ? 'name' : 'code';
  return BY_FIELD.find(([pattern]) => pattern.test(name))?.[1];
}
