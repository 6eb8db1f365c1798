import { badInput } from '../../core/errors.ts';
import { ofReply } from '../blame.ts';
import type { Check } from '../check.ts';
import { describeCall, requireThat } from './arguments.ts';
import { judgeJson, schemaFinding } from './json-reply.ts';

interface Issue {
  readonly message: string;
  readonly path?: readonly (PropertyKey | { readonly key: PropertyKey })[] | undefined;
}

type Result = { readonly value?: unknown; readonly issues?: readonly Issue[] | undefined };

/** The part of Standard Schema that is used here. */
interface StandardSchema {
  readonly '~standard': { readonly vendor: string; readonly validate: (value: unknown) => Result | Promise<Result> };
}

/** The JSON reply fits a schema from Zod, Valibot or any other Standard Schema library. */
export function matchesSchema(schema: StandardSchema): Check {
  const standard = schema?.['~standard'];
  requireThat(
    typeof standard?.validate === 'function',
    'a Standard Schema (for JSON Schema there is matchesJsonSchema)',
    'matchesSchema(z.object({ id: z.number() }))',
  );
  return ofReply({
    name: 'matchesSchema',
    source: sourceOf(schema),
    evaluate: ({ output }) =>
      judgeJson(output, async (value) => {
        const result = await standard.validate(value);
        if (!result.issues && !('value' in result)) throw badInput('the schema gave neither a value nor issues');
        const problems = result.issues?.map(describe) ?? [];
        return schemaFinding('the reply', result.issues?.length === 0 ? ['it names no issue'] : problems);
      }),
  });
}

function describe({ message, path = [] }: Issue): string {
  const place = path.map((part) => String(typeof part === 'object' ? part.key : part)).join('.');
  return place ? `${place}: ${message}` : message;
}

/** So that editing the schema gives its cases a new version, as far as the library lets us see the schema. */
function sourceOf(schema: StandardSchema): string | undefined {
  const { vendor, jsonSchema } = schema['~standard'] as { vendor: string; jsonSchema?: { input(to: object): unknown } };
  try {
    const shape = jsonSchema?.input({ target: 'draft-2020-12' }) ?? schema;
    return describeCall('', vendor, shape).source;
  } catch {
    return vendor; // Not every schema can be written as JSON Schema.
  }
}
