import { plural, quote } from '../../core/text.ts';
import { chanceOfNone, tally, total } from '../../stats/distances.ts';
import type { Profile } from './columns.ts';
import { shownLabel } from './distribution.ts';
import { code, type Finding, share } from './result.ts';

// What the synthetic table lacks altogether. The chance of that is exact, so these hold for tables of any size.

/** The chance, over the whole table, of one such finding about a good table. */
const CHANCE = 0.002;
/** What is lost must be this share of the real values. */
const FLOOR = 0.001;

export function collapsedColumns(profiles: Profile[]): Finding[] {
  return profiles.flatMap(({ field, present, varied }): Finding[] => {
    const isLost = (marked: number, real: number, synthetic: number): boolean =>
      marked >= FLOOR * real && chanceOfNone(marked, real, synthetic) < CHANCE / profiles.length;
    const found = (what: string): Finding[] => [
      { kind: 'mode-collapse', columns: [field.name], message: `${code(field.name)} ${what}` },
    ];
    if (present.synthetic === 0 && isLost(present.real, field.real.length, field.synthetic.length))
      return found(`is wholly missing in the synthetic table, and has ${plural(present.real, 'real value')}`);
    if (present.synthetic > 0 && varied.synthetic === 0 && isLost(varied.real, present.real, present.synthetic))
      return found('is constant in the synthetic table, and varies in the real one');
    return [];
  });
}

export function missingCategories(profiles: Profile[]): Finding[] {
  const columns = profiles.flatMap(({ field, counts, present }) => {
    if (!field.labels || !counts) return [];
    const held = tally(field.holdout ?? [], field.labels.length);
    const size = present.real + total(held);
    const categories = field.labels.map((_, index) => ({
      index,
      count: counts.real[index] as number,
      isAbsent: counts.synthetic[index] === 0,
      chance: chanceOfNone((counts.real[index] as number) + (held[index] as number), size, present.synthetic),
    }));
    // A category too rare ever to be missed does not count as a comparison.
    return [{ field, present, categories: categories.filter(({ count, chance }) => count && chance < CHANCE) }];
  });
  const comparisons = columns.reduce((sum, { categories }) => sum + categories.length, 0);
  return columns.flatMap(({ field, present, categories }): Finding[] => {
    const absent = categories.filter(({ isAbsent, chance }) => isAbsent && chance < CHANCE / comparisons);
    const lost = absent.reduce((sum, { count }) => sum + count, 0) / present.real;
    if (!(lost >= FLOOR)) return [];
    const commonest = absent.sort((a, b) => b.count - a.count).slice(0, 3);
    const named = commonest.flatMap(({ index, count }) => shownLabel(field, index, count) ?? []);
    const more = absent.length > named.length ? ` or ${plural(absent.length - named.length, 'other')}` : '';
    const list =
      named.length > 0
        ? named.map((label) => quote(label, 40)).join(', ') + more
        : plural(absent.length, 'withheld label');
    const message = `${code(field.name)} never holds ${list}, as ${share(lost)} of the real rows do`;
    return [{ kind: 'missing-category', columns: [field.name], message }];
  });
}
