import { badInput } from '../core/errors.ts';
import { quote, suggestion } from '../core/text.ts';
import type { LanguageModel } from './judge-call.ts';
import { limitedFetch } from './limited-fetch.ts';

/** An AI SDK 6 or 7 language model, or a name such as 'openai:gpt-4o'. */
export type JudgeModel =
  string | { readonly provider: string; readonly modelId: string; doGenerate(options: never): unknown };

interface Provider {
  /** The environment variable that holds its base URL. */
  address: string;
  load(modelId: string): Promise<LanguageModel>;
}

const PROVIDERS: Record<string, Provider> = {
  openai: {
    address: 'OPENAI_BASE_URL',
    // Chat Completions, because proxies serve it more often than the Responses API.
    load: async (id) =>
      (await import('@ai-sdk/openai'))
        .createOpenAI({ apiKey: required('OPENAI_API_KEY'), fetch: limitedFetch })
        .chat(id),
  },
  anthropic: {
    address: 'ANTHROPIC_BASE_URL',
    load: async (id) =>
      (await import('@ai-sdk/anthropic')).createAnthropic({
        apiKey: required('ANTHROPIC_API_KEY'),
        fetch: limitedFetch,
      })(id),
  },
  'openai-compatible': {
    address: 'OPENAI_COMPATIBLE_BASE_URL',
    load: async (id) =>
      (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({
        name: 'openai-compatible',
        baseURL: required('OPENAI_COMPATIBLE_BASE_URL'),
        apiKey: process.env.OPENAI_COMPATIBLE_API_KEY,
        fetch: limitedFetch,
        // Without this, the SDK drops the schema and asks for any JSON.
        supportsStructuredOutputs: true,
      })(id),
  },
};

export interface NamedModel {
  /** `provider:model`. */
  name: string;
  modelId: string;
  /** The base URL that the environment gives it, if any. Two servers may use one name for different models. */
  address: string;
  /** Only this needs a key, so a replay or a cached reply does without one. */
  load(): Promise<LanguageModel>;
}

/** Throws on anything that is no model. A bare name is refused: the AI SDK would send it to a hosted gateway. */
export function nameModel(model: unknown, role: 'judge' | 'tester' = 'judge'): NamedModel {
  if (model === undefined) {
    throw badInput(
      "No judge model is set. Add judge: { model: 'openai:gpt-4o' } to the suite, or give the check a model option.",
    );
  }
  const given = Object(model) as LanguageModel;
  if (typeof given.doGenerate === 'function' && typeof given.modelId === 'string') {
    const name = `${String(given.provider).replace(/\.(chat|messages|responses)$/, '')}:${given.modelId}`;
    return { name, modelId: given.modelId, address: '', load: async () => given };
  }
  const [name, prefix = '', modelId = ''] = (typeof model === 'string' && /^([^:]+):(\S+)$/.exec(model)) || [];
  const provider = Object.hasOwn(PROVIDERS, prefix) ? PROVIDERS[prefix] : undefined;
  if (name && provider)
    return { name, modelId, address: process.env[provider.address] ?? '', load: () => provider.load(modelId) };
  throw badInput(
    `${typeof model === 'string' ? quote(model) : 'That'} is not a ${role} model. Give an AI SDK language model, ` +
      `'openai:MODEL', 'anthropic:MODEL' or 'openai-compatible:MODEL'.${suggestion(prefix, Object.keys(PROVIDERS))}`,
  );
}

function required(variable: string): string {
  const value = process.env[variable];
  if (!value) throw badInput(`The model needs the environment variable ${variable}.`);
  return value;
}
