import { serve } from './server.ts';

export const KEYS = { LANGFUSE_PUBLIC_KEY: 'pk-lf-1111-aaaa', LANGFUSE_SECRET_KEY: 'lf-2222-bbbb-private' };
const AUTHORIZATION = `Basic ${btoa(Object.values(KEYS).join(':'))}`;
const TIME = '2026-01-06T10:00:00.000Z';
const STAMPS = { projectId: 'p1', createdAt: TIME, updatedAt: TIME };

/** Trace number `n`, which starts `n` minutes after ten: a question, a model call, a tool, an answer and a score. */
export function aTrace(n, fields = {}) {
  const id = n.toString(16).padStart(32, 'a');
  const at = (ms) => new Date(Date.parse(TIME) + n * 60_000 + ms).toISOString();
  const question = `Where is order ${n}?`;
  const child = (name, type, start, rest) => ({
    ...{ id: `${name}-${n}`, traceId: id, parentObservationId: `root-${n}`, name, type, level: 'DEFAULT', ...STAMPS },
    ...{ startTime: at(start), endTime: at(start + 100), ...rest },
  });
  const answer = { role: 'assistant', content: 'It has shipped.' };
  return {
    ...{ id, name: 'support', timestamp: at(0), userId: `user-${n}`, sessionId: 's1', tags: ['live'], ...STAMPS },
    observations: [
      child('root', 'SPAN', 0, {
        parentObservationId: null,
        endTime: at(900),
        input: question,
        output: answer.content,
      }),
      child('find_order', 'TOOL', 100, { input: { id: n }, output: { status: 'shipped' } }),
      child('answer', 'GENERATION', 300, {
        ...{ model: 'gpt-4o', input: [{ role: 'user', content: question }], output: answer },
        ...{ usageDetails: { input: 20, input_cached_tokens: 80, output: 5, total: 105 }, costDetails: { total: 0.5 } },
      }),
    ],
    scores: [{ id: `score-${n}`, traceId: id, name: 'helpful', value: 0.9, dataType: 'NUMERIC', timestamp: at(5000) }],
    ...fields,
  };
}

export function anItem(id, input, fields = {}) {
  const unset = { expectedOutput: null, metadata: null, sourceTraceId: null, sourceObservationId: null };
  return {
    id,
    input,
    status: 'ACTIVE',
    datasetId: 'd1',
    datasetName: 'qa/refunds',
    mediaReferences: [],
    ...unset,
    ...STAMPS,
    ...fields,
  };
}

/**
 * Stands in for the reading routes of Langfuse 4, or with `version: 3` for those of a self-hosted Langfuse 3. Its pages
 * hold two items. `before` sees each request first, and answers it by giving `[status, headers, body]`.
 */
export async function standIn({ version = 4, traces = [], items = [], before = () => undefined } = {}) {
  const server = await serve(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://localhost');
    const path = decodeURIComponent(pathname.replace('/api/public/', ''));
    const end = (status, headers, body) => response.writeHead(status, headers).end(JSON.stringify(body));
    const early = await before({ ...request, path, query });
    if (early) return end(...early);
    if (request.headers.authorization !== AUTHORIZATION) return end(401, {}, { message: 'Invalid credentials.' });
    const reply = datasets(path, query, items) ?? (version === 4 ? readV4 : readV3)(path, query, traces);
    return reply ?? end(404, {}, { message: 'Not found' });
  });
  return { ...server, env: { ...KEYS, LANGFUSE_BASE_URL: server.url } };
}

function numbered(rows, query) {
  const page = Number(query.get('page') ?? 1);
  const meta = { page, limit: 2, totalItems: rows.length, totalPages: Math.ceil(rows.length / 2) };
  return { data: rows.slice(page * 2 - 2, page * 2), meta };
}

/** The first page is empty, which the specification allows. */
function byCursor(rows, query) {
  if (!query.has('cursor')) return { data: [], meta: { limit: 2, cursor: btoa('start') } };
  const next = rows.findIndex(({ id }) => id === atob(query.get('cursor'))) + 1;
  const data = rows.slice(next, next + 2);
  return { data, meta: { limit: 2, ...(next + 2 < rows.length && { cursor: btoa(data[1].id) }) } };
}

function datasets(path, query, items) {
  const dataset = { id: 'd1', name: 'qa/refunds', metadata: null, ...STAMPS };
  if (path === 'v2/datasets') return numbered([dataset], query);
  if (path === `v2/datasets/${dataset.name}`) return dataset;
  if (path === 'dataset-items' && query.get('datasetName') === dataset.name) return numbered(items, query);
}

const isWithin = (time, from, to) => time >= (from ?? '') && time < (to ?? '9');
const fits = (query, row) => ['userId', 'sessionId'].every((key) => (query.get(key) ?? row[key]) === row[key]);

function readV3(path, query, traces) {
  if (path !== 'traces') return traces.find(({ id }) => path === `traces/${id}`);
  const rows = traces
    .filter((each) => isWithin(each.timestamp, query.get('fromTimestamp'), query.get('toTimestamp')))
    .filter((each) => fits(query, each) && query.getAll('tags').every((tag) => each.tags.includes(tag)))
    .sort((a, b) => b.timestamp.localeCompare(a.timestamp))
    .map((each) => ({ ...each, observations: each.observations.map(({ id }) => id), scores: [] }));
  return numbered(rows, query);
}

function readV4(path, query, traces) {
  if (path === 'v3/scores') {
    const scores = traces
      .filter(({ id }) => query.get('traceId').split(',').includes(id))
      .flatMap((each) => each.scores);
    const more = { source: 'API', environment: 'default', ...STAMPS };
    return byCursor(
      scores.map(({ traceId, ...rest }) => ({ ...rest, ...more, subject: { kind: 'trace', id: traceId } })),
      query,
    );
  }
  if (path !== 'v2/observations') return undefined;
  const text = (value) => (typeof value === 'string' ? value : JSON.stringify(value));
  const expanded = query.get('expandMetadata')?.split(',') ?? [];
  const cut = ([key, value]) => [key, expanded.includes(key) ? value : value.slice(0, 200)];
  const holds = (row, { column, operator, value }) =>
    operator === 'any of'
      ? value.includes(row[column])
      : operator === 'all of'
        ? value.every((tag) => row.tags.includes(tag))
        : row[column] === value;
  const rows = traces
    .flatMap(({ observations, name, userId, sessionId, tags }) =>
      observations.map((each) => ({
        ...{ ...each, traceName: name, userId, sessionId, tags, input: text(each.input), output: text(each.output) },
        ...{ metadata: Object.fromEntries(Object.entries(each.metadata ?? {}).map(cut)) },
        ...{ modelId: null, inputPrice: null, outputPrice: null, totalPrice: null },
      })),
    )
    .filter((row) => isWithin(row.startTime, query.get('fromStartTime'), query.get('toStartTime')) && fits(query, row))
    .filter((row) => JSON.parse(query.get('filter') ?? '[]').every((condition) => holds(row, condition)))
    .sort((a, b) => b.startTime.localeCompare(a.startTime));
  return byCursor(rows, query);
}
