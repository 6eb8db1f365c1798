// A difference here changes what users are promised. See docs/compatibility.md before updating the report.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildProgram } from '../../src/cli/program.ts';
import { project, ROOT } from '../support/project.ts';
import { hasPython, PYTHON } from '../support/python.ts';
import { serve } from '../support/serving.ts';
import { libraryReport } from './library-report.ts';

const readJson = (file) => JSON.parse(readFileSync(join(ROOT, file), 'utf8'));
const expectReport = (name, lines) => expect(`${lines.join('\n').trim()}\n`).toMatchFileSnapshot(`api/${name}.txt`);

/** One line for each field that a JSON Schema names, with the values that it lists. Definitions are not followed. */
function fieldsOf(schema, path) {
  if (typeof schema !== 'object' || schema === null) return [];
  const type =
    schema.$ref?.split('/').at(-1) ??
    (schema.enum ?? [schema.const ?? schema.type ?? []].flat()).map(String).join(' | ');
  const alternatives = [schema.anyOf, schema.oneOf, schema.allOf, schema.then, schema.else].flat();
  const lines = [
    ...(type && type !== 'object' && type !== 'array' ? [`${path}: ${type}`] : []),
    ...Object.entries(schema.properties ?? {}).flatMap(([name, field]) => {
      const own = `${path}.${name}${schema.required?.includes(name) ? '!' : ''}`;
      return fieldsOf(field, own).length > 0 ? fieldsOf(field, own) : own;
    }),
    ...fieldsOf(schema.additionalProperties, `${path}.*`),
    ...[schema.items].flat().flatMap((item) => fieldsOf(item, `${path}[]`)),
    ...alternatives.flatMap((alternative) => fieldsOf(alternative, path)),
  ];
  return [...new Set(lines)];
}

test('the library is as reported', async () => {
  const { bin, exports } = readJson('package.json');
  const entries = Object.entries(exports).flatMap(([path, { types }]) => [
    `\n// agent-inquest${path.slice(1)}`,
    ...(types ? libraryReport(join(ROOT, types)) : []),
  ]);
  await expectReport('library', [`// The command: ${Object.keys(bin)}`, ...entries]);
});

test('every value that the types name is there at run time, and no other', async () => {
  const [exported] = libraryReport(join(ROOT, 'dist/index.d.ts')).join('\n').split('\n// Reached');
  const names = [...exported.matchAll(/^(?:function )?([\w.]+)[(<:]/gm)].map(([, name]) => name);
  const library = await import(join(ROOT, 'dist/index.js'));
  const found = Object.entries(library).flatMap(([name, value]) =>
    typeof value === 'object' ? Object.keys(value).map((member) => `${name}.${member}`) : name,
  );
  expect(new Set(found)).toEqual(new Set(names));
});

test('YAML suites are as reported', async () => {
  const { definitions, ...suite } = readJson('suite.schema.json');
  const lines = Object.entries({ suite, ...definitions }).flatMap(([name, schema]) => fieldsOf(schema, name));
  await expectReport('yaml', lines);
});

test('the commands are as reported', async () => {
  const program = buildProgram(async () => undefined);
  const lines = [program, ...program.commands.toSorted((a, b) => (a.name() < b.name() ? -1 : 1))].flatMap((command) => [
    `${command.name()} ${command.usage()}`,
    ...command.options
      .map(({ flags, mandatory, defaultValue, argChoices }) =>
        [`  ${flags}`, mandatory && 'required', argChoices?.join('|'), defaultValue && `default ${defaultValue}`]
          .filter(Boolean)
          .join(', '),
      )
      .sort(),
  ]);
  await expectReport('commands', lines);
});

test('the routes are as reported', async () => {
  const server = await serve(project());
  const { paths, components } = await (await fetch(`${server.url}/openapi.json`)).json();
  const contentOf = ({ content = {} } = {}, name) =>
    Object.entries(content).flatMap(([type, { schema }]) => [`  ${name} ${type}`, ...fieldsOf(schema, `    ${name}`)]);
  const routes = Object.keys(paths)
    .sort()
    .flatMap((path) =>
      Object.entries(paths[path]).flatMap(([method, { parameters = [], requestBody, responses }]) => [
        `${method.toUpperCase()} ${path}: ${Object.keys(responses).join(' ')}`,
        ...parameters.map((parameter) => `  ${parameter.in} ${parameter.name}${parameter.required ? '!' : ''}`),
        ...contentOf(requestBody, 'request'),
        ...Object.entries(responses).flatMap(([status, answer]) => (status < 300 ? contentOf(answer, status) : [])),
      ]),
    );
  const shapes = Object.entries(components.schemas).flatMap(([name, schema]) => fieldsOf(schema, name));
  await expectReport('routes', [...routes, '', ...shapes.sort()]);
});

test.runIf(hasPython())('the Python recorder is as reported', async () => {
  const env = { ...process.env, PYTHONPATH: join(ROOT, 'python/src') };
  const printed = execFileSync(PYTHON, [join(import.meta.dirname, 'python-report.py')], { env, encoding: 'utf8' });
  await expectReport('python', [printed]);
});
