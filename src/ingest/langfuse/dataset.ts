import { z } from 'zod';
import { badInput, InquestError } from '../../core/errors.ts';
import { isObject, mapValues } from '../../core/json.ts';
import { quote, suggestion } from '../../core/text.ts';
import { hasStatus } from '../endpoint.ts';
import { identifier } from '../fields.ts';
import type { LangfuseApi } from './api.ts';

const MESSAGE_FIELDS = ['input', 'question', 'query', 'prompt', 'message', 'messages', 'text'];

const anything = z.unknown().optional();
const item = z.object({
  id: identifier,
  status: z.string().nullish(),
  input: anything,
  expectedOutput: anything,
  metadata: anything,
});

export interface DatasetCase {
  id: string;
  category?: string;
  input?: string;
  turns?: string[];
  vars?: Record<string, unknown>;
}

export interface Dataset {
  /** In the order of their ids, so that a second pull differs only where the dataset does. */
  cases: DatasetCase[];
  archived: number;
  /** The ids of the items that say nothing to an agent. */
  empty: string[];
}

/** `field` names the part of an item's input that is the user's message. */
export async function pullDataset(api: LangfuseApi, name: string, field?: string): Promise<Dataset> {
  await demandDataset(api, name);
  const items = new Map<string, z.infer<typeof item>>();
  // By id, as an item that is added meanwhile can make another come twice.
  for await (const each of api.list('dataset-items', { datasetName: name, limit: 100 }, item)) items.set(each.id, each);
  const dataset: Dataset = { cases: [], archived: 0, empty: [] };
  for (const each of [...items.values()].sort((a, b) => (a.id < b.id ? -1 : 1))) {
    const made = each.status === 'ARCHIVED' ? undefined : caseOf(each, field);
    if (made) dataset.cases.push(made);
    else if (each.status === 'ARCHIVED') dataset.archived++;
    else dataset.empty.push(each.id);
  }
  return dataset;
}

async function demandDataset(api: LangfuseApi, name: string): Promise<void> {
  try {
    await api.get(`v2/datasets/${encodeURIComponent(name)}`);
  } catch (error) {
    if (!hasStatus(error, 404)) throw error;
    const names = await datasetNames(api);
    const known =
      names.length > 0
        ? ` It has ${names
            .slice(0, 10)
            .map((each) => quote(each))
            .join(', ')}.`
        : '';
    throw new InquestError(
      'not-found',
      `The project has no dataset ${quote(name)}.${suggestion(name, names) || known}`,
    );
  }
}

async function datasetNames(api: LangfuseApi): Promise<string[]> {
  const names: string[] = [];
  try {
    for await (const { name } of api.list('v2/datasets', { limit: 100 }, z.object({ name: z.string() })))
      names.push(name);
  } catch (error) {
    throw hasStatus(error, 404)
      ? badInput(`${api.host} has no Langfuse API for datasets (404). Check the address.`)
      : error;
  }
  return names;
}

function caseOf(given: z.infer<typeof item>, field: string | undefined): DatasetCase | undefined {
  const [input, expected, metadata] = [given.input, given.expectedOutput, given.metadata].map(withoutBigInts);
  const fields = isObject(input) ? input : {};
  const key = field ?? messageField(fields);
  const turns = turnsIn(key === undefined ? input : fields[key]).filter((turn) => turn.trim());
  if (turns.length === 0) return undefined;
  const vars = {
    ...Object.fromEntries(Object.entries(fields).filter(([name, value]) => name !== key || typeof value !== 'string')),
    ...(Array.isArray(input) && { messages: input }),
    ...(expected !== undefined && expected !== null && { expected }),
    ...(metadata !== undefined && metadata !== null && { metadata }),
  };
  const { category } = Object(metadata);
  return {
    id: given.id,
    ...(typeof category === 'string' && category.trim() && { category }),
    ...(turns.length === 1 ? { input: turns[0] as string } : { turns }),
    ...(Object.keys(vars).length > 0 && { vars }),
  };
}

function messageField(fields: Record<string, unknown>): string | undefined {
  const names = Object.keys(fields);
  return MESSAGE_FIELDS.find((name) => names.includes(name)) ?? (names.length === 1 ? names[0] : undefined);
}

/** Of a chat, the user's side: the agent under test gives its own replies. */
function turnsIn(value: unknown): string[] {
  if (value === undefined || value === null) return [];
  const messages = [value].flat();
  if (!messages.every((each) => isObject(each) && 'role' in each && 'content' in each))
    return [typeof value === 'string' ? value : JSON.stringify(value)];
  const textOf = (part: unknown): string => (typeof part === 'string' ? part : String(Object(part).text ?? ''));
  return (messages as { role: unknown; content: unknown }[])
    .filter(({ role }) => role === 'user' || role === 'human')
    .map(({ content }) => [content].flat().map(textOf).join('\n'));
}

/** A suite keeps a number that long as text too. */
function withoutBigInts(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutBigInts);
  if (isObject(value)) return mapValues(value, withoutBigInts);
  return typeof value === 'bigint' ? String(value) : value;
}
