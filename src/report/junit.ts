import { relative, sep } from 'node:path';
import type { Experiment } from '../core/experiment.ts';
import { sha256 } from '../core/hash.ts';
import { clip, printable } from '../core/text.ts';
import { applicable, type TalliedCase, type Tally } from '../gate/tally.ts';
import type { Summary } from '../gate/verdict.ts';
import { factsOf } from './facts.ts';

// GitHub refuses an annotation whose title, made of the names, is over 255 characters, or whose text is over 64 KB.
const LONGEST = { suite: 60, group: 80, name: 100, message: 1000, details: 16_000 };

export interface TestCase {
  name: string;
  group: string;
  seconds: number;
  problem?: { element: 'failure' | 'error' | 'skipped'; message: string; details: string };
}

/** One test a case, and one for the gate. JUnit has no "inconclusive", so that is an error: it must not read as fine. */
export function junitReport(summary: Summary, tally: Tally, { plan, startedAt }: Experiment): string {
  const { name, verdict, reasons } = summary;
  const details = [...reasons, ...factsOf(summary).map((fact) => fact.join(': '))].join('\n');
  const gate: TestCase = { name: 'gate', group: name, seconds: 0 };
  if (verdict !== 'pass')
    gate.problem = { element: verdict === 'fail' ? 'failure' : 'error', message: `${verdict}: ${reasons[0]}`, details };
  const tests = [gate, ...[...tally.byCase.values()].map((result) => caseTest(name, result))];
  const file = plan && relative('.', plan.suite.path).replaceAll(sep, '/');
  return junitDocument(name, { experiment: summary.experiment }, tests, { file, startedAt });
}

/** Without a `file`, an action annotates whichever one is named like the test's group. */
export function junitDocument(
  name: string,
  properties: Record<string, string>,
  tests: TestCase[],
  { file, startedAt }: { file?: string | undefined; startedAt?: string } = {},
): string {
  const place = file ? ` file="${xml(file)}" line="1"` : '';
  // In UTC, as Azure reads a time without a zone. The schema allows neither a zone nor a fraction.
  const timestamp = startedAt ? ` timestamp="${startedAt.slice(0, 19)}"` : '';
  const stated = Object.entries(properties).map(([key, value]) => `<property name="${key}" value="${xml(value)}"/>`);
  const count = (element: string): number => tests.filter(({ problem }) => problem?.element === element).length;
  const time = tests.reduce((total, { seconds }) => total + seconds, 0).toFixed(3);
  const totals = `name="${label(name, LONGEST.suite)}" tests="${tests.length}" failures="${count('failure')}" errors="${count('error')}"`;
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals} time="${time}">`,
    `  <testsuite ${totals} skipped="${count('skipped')}" time="${time}"${timestamp}>`,
    `    <properties>${stated.join('')}</properties>`,
    ...tests.map((test) => testElement(test, place)),
    '  </testsuite>',
    '</testsuites>',
    '',
  ].join('\n');
}

function caseTest(suite: string, result: TalliedCase): TestCase {
  const { id, category, example, latencyMs } = result;
  const runs = applicable(result);
  const test = {
    name: id,
    group: `${suite}.${category ?? 'cases'}`,
    seconds: ((latencyMs ?? 0) * (runs + result.skipped)) / 1000,
  };
  if (runs === 0) return { ...test, problem: { element: 'skipped', message: 'no check applied', details: '' } };
  if (!example) return test;
  const lines = example.scores.map(({ check, outcome, reason }) => `${outcome} ${check}: ${reason}`);
  const message = `${result.pass} of ${runs} passed; ${lines[0]}`;
  return {
    ...test,
    problem: {
      element: result.fail > 0 ? 'failure' : 'error',
      message,
      details: [...lines, `inquest show ${example.run}`].join('\n'),
    },
  };
}

function testElement({ name, group, seconds, problem }: TestCase, place: string): string {
  const names = `classname="${label(group, LONGEST.group)}" name="${label(name, LONGEST.name)}"`;
  const opening = `    <testcase ${names}${place} time="${seconds.toFixed(3)}"`;
  if (!problem) return `${opening}/>`;
  const { element, message, details } = problem;
  // The end says how to see the rest.
  const half = LONGEST.details / 2;
  const text = details.length > LONGEST.details ? `${details.slice(0, half)}\n…\n${details.slice(-half)}` : details;
  return `${opening}><${element} message="${xml(clip(message, LONGEST.message))}">${xml(text)}</${element}></testcase>`;
}

/** A service follows a test by its name, so one that is cut short ends in a hash of the whole. */
function label(name: string, width: number): string {
  return xml(name.length > width ? `${name.slice(0, width - 9)}…${sha256(name).slice(0, 8)}` : name);
}

/** XML has no way to write most control characters, so they are dropped. */
function xml(text: string): string {
  return printable(text.toWellFormed())
    .replace(/[\ufffe\uffff]/g, '')
    .replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}
