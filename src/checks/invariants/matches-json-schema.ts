import { isObject } from '../../core/json.ts';
import { ofReply } from '../blame.ts';
import type { Check } from '../check.ts';
import { requireThat } from './arguments.ts';
import { judgeJson, schemaFinding } from './json-reply.ts';
import { compile, draftOf, type Validator } from './json-schema.ts';

const EXAMPLE = "matchesJsonSchema({ type: 'object', required: ['id'] })";
const RULE =
  /^(type|enum|const|\$(dynamic|recursive)?ref|(all|any|one|multiple)Of|not|if|required|pattern|format|contains|propertyNames|\w*(properties|items)|dependen\w+|(exclusive)?(min|max)\w+)$/i;

/** The JSON reply fits a JSON Schema, read in the draft that its `$schema` names, or else in 2020-12. */
export function matchesJsonSchema(schema: object): Check {
  requireThat(isObject(schema), 'a JSON Schema', EXAMPLE);
  const isStandard = '~standard' in schema && !('$schema' in schema);
  requireThat(!isStandard, 'a JSON Schema (for Zod and the like there is matchesSchema)', EXAMPLE);
  requireThat(
    Object.keys(schema).some((key) => RULE.test(key)),
    'a schema with at least one rule',
    EXAMPLE,
  );
  const draft = draftOf(schema.$schema);
  requireThat(draft, 'a $schema of draft 6, 7, 2019-09 or 2020-12, or none', EXAMPLE);
  let compiled: Promise<Validator> | undefined;
  return ofReply({
    name: typeof schema.title === 'string' ? `matchesJsonSchema(${JSON.stringify(schema.title)})` : 'matchesJsonSchema',
    source: JSON.stringify(schema),
    async evaluate({ output }) {
      compiled ??= compile(schema, draft);
      const validate = await compiled;
      return judgeJson(output, (value) => schemaFinding('the reply', validate(value)));
    },
  });
}
