import { z } from 'zod';
import { badInput } from '../../core/errors.ts';
import { sha256 } from '../../core/hash.ts';
import { Endpoint, EndpointError, type EndpointOptions, hasStatus, type Reply, serverUrl } from '../endpoint.ts';
import { type Entry, validate } from '../entry.ts';
import { tryParseExact } from '../exact-json.ts';

export type Query = Record<string, string | number | string[] | undefined>;

const page = z.object({
  data: z.array(z.unknown()),
  meta: z.object({ cursor: z.string().nullish(), totalPages: z.number().nullish() }),
});

/** Langfuse's public API, at the host and with the keys that its own SDKs would use. There is no default host. */
export class LangfuseApi {
  readonly host: string;
  /** Tells one project's keys from another's without holding either. */
  readonly project: string;
  private readonly endpoint: Endpoint;

  constructor(url: string | undefined, options: EndpointOptions = {}, environment = process.env) {
    const variable = environment.LANGFUSE_BASE_URL ? 'LANGFUSE_BASE_URL' : 'LANGFUSE_HOST';
    const given = url ?? environment[variable];
    if (!given) throw badInput('Say where Langfuse is: set LANGFUSE_BASE_URL, or give --url. There is no default.');
    const { origin, pathname } = serverUrl(given, url === undefined ? variable : '--url');
    this.host = origin + pathname.replace(/(\/api\/public)?\/*$/, '');
    const keys = ['LANGFUSE_PUBLIC_KEY', 'LANGFUSE_SECRET_KEY'].map((name) => {
      const key = environment[name]?.trim();
      if (!key) throw badInput(`Set ${name}. The project's settings in Langfuse have it, under API Keys.`);
      return key;
    });
    this.project = sha256(keys[0] ?? '').slice(0, 12);
    const authorization = `Basic ${Buffer.from(keys.join(':')).toString('base64')}`;
    // Without the version, Langfuse shows what it is sent only some minutes later.
    this.endpoint = new Endpoint({ authorization, 'x-langfuse-ingestion-version': '4' }, options);
  }

  async get(path: string, query: Query = {}): Promise<Entry> {
    const value = tryParseExact((await this.request(path, query)).body.toString());
    const file = `The reply of ${this.host}/api/public/${path}`;
    if (value === undefined) throw badInput(`${file} is not JSON. Check that this is the address of Langfuse.`);
    return { value, place: { file } };
  }

  /** Every item of a list, whether its pages are numbered or follow a cursor. */
  async *list<T>(path: string, query: Query, item: z.ZodType<T>): AsyncGenerator<T> {
    const schema = page.extend({ data: z.array(item) });
    const cursors = new Set<string>();
    for (let next: Query = {}, number = 1; ; number++) {
      const { data, meta } = validate(schema, await this.get(path, { ...query, ...next }));
      yield* data;
      // Under a cursor, an empty page need not be the last.
      if (meta.cursor) {
        if (cursors.has(meta.cursor)) throw badInput(`${this.host} gives the same page of ${path} again and again.`);
        cursors.add(meta.cursor);
        next = { cursor: meta.cursor };
      } else if (data.length > 0 && number < (meta.totalPages ?? 0)) next = { page: number + 1 };
      else return;
    }
  }

  post(path: string, type: string, body: string | Uint8Array): Promise<Reply> {
    return this.request(path, {}, { type, body });
  }

  private async request(path: string, query: Query, sent?: Parameters<Endpoint['request']>[1]): Promise<Reply> {
    const url = new URL(`${this.host}/api/public/${path}`);
    for (const [name, values = []] of Object.entries(query))
      for (const value of [values].flat()) url.searchParams.append(name, String(value));
    try {
      return await this.endpoint.request(url, sent);
    } catch (error) {
      if (!hasStatus(error, 401, 403)) throw error;
      throw new EndpointError(
        error.status,
        `${error.message} Check LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY, and that their project is in this host's region.`,
      );
    }
  }
}
