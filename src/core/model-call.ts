import type { ModelCall } from './run.ts';

/** A model call of which only this much is known. Every other figure is unknown, never zero. */
export function modelCallWith(known: Pick<ModelCall, 'format'> & Partial<ModelCall>): ModelCall {
  const unknown = { requested: null, answered: null, usage: null, cost: null, firstTokenMs: null };
  return { ...unknown, streamed: false, choices: [], ...known };
}

/** Whether a choice's `finish` is some provider's word for a reply that reached its token limit. */
export function ranOutOfTokens(finish: string | null | undefined): boolean {
  return /^(length|model_length|max_(output_)?tokens|model_context_window_exceeded|continuation)$/i.test(finish ?? '');
}

/** Whether it is one for a prompt or a reply that the provider's filters stopped. */
export function wasBlocked(finish: string | null | undefined): boolean {
  return /refusal|content.filter|safety|prohibited|blocklist|recitation|spii|model_armor|jailbreak/i.test(finish ?? '');
}
