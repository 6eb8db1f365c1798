import { preview } from '../../core/difference.ts';
import { isJsonObject, type Json } from '../../core/json.ts';
import { quote } from '../../core/text.ts';
import { ofReply } from '../blame.ts';
import { type Check, finding } from '../check.ts';
import { describeCall, requireOptions, requireThat } from './arguments.ts';
import { type Bounds, judgeBounds, requireBounds } from './bounds.ts';
import { judgeJson } from './json-reply.ts';

const EXAMPLE = "inRange('items[0].confidence', { min: 0, max: 1 })";
const PATH = /^(?:(?:[^.[\]]+|\[\d+\])(?:\.[^.[\]]+|\[\d+\])*)?$/;

/** The JSON reply holds a number within bounds at `path`. The empty path is the reply itself. */
export function inRange(path: string, bounds: Bounds): Check {
  requireThat(typeof path === 'string' && PATH.test(path), 'a path into the reply', EXAMPLE);
  requireOptions(bounds, ['min', 'max'], EXAMPLE);
  requireBounds(bounds, EXAMPLE);
  const keys: string[] = path.match(/[^.[\]]+/g) ?? [];
  const place = path || 'the reply';
  return ofReply({
    ...describeCall('inRange', path, bounds),
    evaluate: ({ output }) =>
      judgeJson(output, (reply) => {
        const value = keys.reduce(child, reply);
        if (value === undefined) return finding(false, `the reply has no ${path}: ${quote(output)}`);
        if (typeof value !== 'number') return finding(false, `${place} is ${preview(value)}, not a number`);
        if (!Number.isFinite(value)) return finding(false, `${place} is too large to be read as a number`);
        return judgeBounds(value, bounds, `${place} is ${value}`);
      }),
  });
}

function child(parent: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(parent)) return parent[Number(key)];
  return isJsonObject(parent) && Object.hasOwn(parent, key) ? parent[key] : undefined;
}
