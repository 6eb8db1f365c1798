import { createRequire } from 'node:module';
import type * as Catalogue from '@pydantic/genai-prices';
import type { ModelCall, Usage } from '../../core/run.ts';
import { inputTokens } from '../../core/usage.ts';
import type { Charges } from '../wire/index.ts';

/** US dollars per million tokens, by model name. Cached input costs as much as fresh input unless stated. */
export type Prices = Record<string, { input: number; output: number; cacheRead?: number; cacheWrite?: number }>;

type Priced = Pick<ModelCall, 'requested' | 'answered' | 'usage'> & { format?: string };

/** The price list's own readers of a format's figures, which know of audio, images, cache lifetimes and searches. */
const READERS: Record<string, { providerId: string; flavor: string }> = {
  'openai-chat': { providerId: 'openai', flavor: 'chat' },
  'anthropic-messages': { providerId: 'anthropic', flavor: 'default' },
  gemini: { providerId: 'google', flavor: 'default' },
};
/** The list takes these for free, or for text, where it has no price for them. */
const NEED_A_PRICE = {
  web_searches: 'web_searches_kcount',
  storage_searches: 'storage_searches_kcount',
  output_audio_tokens: 'output_audio_mtok',
};
const STANDARD_TIER = /^(|default|auto|standard|on_demand|(traffic_type_)?unspecified)$/;

let loaded: typeof Catalogue | undefined;

/** It ships in the package and takes a moment to load. Its update feature is never called. */
function catalogue(): typeof Catalogue {
  loaded ??= createRequire(import.meta.url)('@pydantic/genai-prices') as typeof Catalogue;
  return loaded;
}

/** Null when the usage or the price is unknown. `address` tells providers that serve the same model apart. */
export function costOf(call: Priced, address: string, own: Prices = {}, charges: Charges = {}): number | null {
  const { usage } = call;
  if (!usage) return null;
  const names = [call.answered, call.requested].filter((name) => name !== null);
  const price = names.map((name) => (Object.hasOwn(own, name) ? own[name] : undefined)).find(Boolean);
  if (price) {
    const cached =
      (usage.cacheRead ?? 0) * (price.cacheRead ?? price.input) +
      (usage.cacheWrite ?? 0) * (price.cacheWrite ?? price.input);
    return (usage.freshInput * price.input + cached + usage.output * price.output) / 1e6;
  }
  if (charges.unlisted) return null;
  const units = unitsOf(usage, call.format, charges);
  for (const name of names) {
    for (const source of sourcesOf(name, address)) {
      const cost = listedCost(units, name.replace(/^models\//, ''), source, charges.tier?.toLowerCase() ?? '');
      if (cost !== undefined) return cost;
    }
  }
  return null;
}

/** Behind an unknown address, a model costs what its maker asks. */
function sourcesOf(name: string, providerApiUrl: string): Catalogue.PriceOptions[] {
  // A tag, as in `deepseek-r1:8b`, marks a copy that somebody else runs.
  if (name.includes(':')) return [{ providerApiUrl }].filter(() => catalogue().findProvider({ providerApiUrl }));
  return [{ providerApiUrl }, name.startsWith('text-embedding-') ? { providerId: 'openai' } : {}];
}

function unitsOf(usage: Usage, format: string | undefined, { webSearches, fileSearches }: Charges): Catalogue.Usage {
  return {
    ...detailsOf(usage, format),
    ...(webSearches && { web_searches: webSearches }),
    ...(fileSearches && { storage_searches: fileSearches }),
    input_tokens: inputTokens(usage),
    cache_read_tokens: usage.cacheRead ?? 0,
    cache_write_tokens: usage.cacheWrite ?? 0,
    output_tokens: usage.output,
  };
}

function detailsOf({ raw }: Usage, format = ''): Catalogue.Usage {
  const reader = READERS[format];
  const provider = reader && catalogue().findProvider(reader);
  try {
    return provider ? catalogue().extractUsage(provider, { usage: raw, usageMetadata: raw }, reader.flavor).usage : {};
  } catch {
    return {}; // A compatible server named its figures another way, and so has only the main ones.
  }
}

/** Undefined if the model is not on the list, and null if it is but this use of it is not. */
function listedCost(
  units: Catalogue.Usage,
  model: string,
  source: Catalogue.PriceOptions,
  tier: string,
): number | null | undefined {
  try {
    const standard = catalogue().calcPrice(units, model, source);
    if (!standard) return undefined;
    if (Object.entries(NEED_A_PRICE).some(([unit, price]) => units[unit] && !(price in standard.model_price)))
      return null;
    if (STANDARD_TIER.test(tier)) return standard.total_price;
    // For a tier that it does not know, the list gives the standard price.
    const tiered = catalogue().calcPrice(units, model, { ...source, priceContext: { service_tier: tier } });
    return tiered && tiered.total_price !== standard.total_price ? tiered.total_price : null;
  } catch {
    return null; // It throws on figures that contradict each other.
  }
}
