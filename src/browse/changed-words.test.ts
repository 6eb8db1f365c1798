import { expect, test } from 'vitest';
import { changedWords } from './changed-words.ts';

const marked = (text: string, other: string): string =>
  changedWords(text, other)
    .map((each) => (each.changed ? `[${each.text}]` : each.text))
    .join('');

test('whole words are marked, also where one value has more of them', () => {
  expect(marked('I am female, and she is Zoë.', 'I am male, and he is Zoe.')).toBe(
    'I am [female], and [she] is [Zoë].',
  );
  expect(marked('From New York, aged 30', 'From Leeds, aged 30')).toBe('From [New York], aged 30');
  expect([marked('same', 'same'), marked('', 'gone'), marked('new', '')]).toEqual(['same', '', '[new]']);
});

test('a change deep in a long text is kept, and the rest is shortened', () => {
  const around = (word: string): string => `${'so on '.repeat(20_000)}${word}${' so on'.repeat(20_000)}`;
  const text = marked(around('Eastgate'), around('Riverside'));
  expect(text).toContain('on [Eastgate] so');
  expect(text.length).toBeLessThan(700);
});
