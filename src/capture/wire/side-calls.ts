// Requests to a model's provider that are recorded as plain HTTP.
import type { Json } from '../../core/json.ts';
import { object } from './fields.ts';

const COUNTS_TOKENS =
  /(\/messages\/count_tokens|\/responses\/input_tokens|\/count-tokens(:rawPredict)?|:countTokens|:computeTokens)$/;
const EMBEDS = /:(embedContent|batchEmbedContents)$/;
const TAKES_MODEL_AND_INPUT = /\/(embeddings|moderations|api\/embed)$/;
const IMPLIES_MODEL = /\/(v1|deployments\/[^/]+)\/(embeddings|moderations)$/;

/** The ending of a path, and the fields of the body, by which a call to a language model in another format is known. */
const UNREAD: readonly (readonly [RegExp, ...string[]])[] = [
  [/\/model\/.+\/converse(-stream)?$/, 'messages'],
  [/\/model\/.+\/invoke(-with-response-stream)?$/, 'messages'],
  [/\/model\/.+\/invoke(-with-response-stream)?$/, 'prompt'],
  [/\/interactions$/, 'model', 'input'],
  [/\/interactions$/, 'agent', 'input'],
  [/\/completions$/, 'model', 'prompt'],
  [/\/responses\/compact$/, 'model'],
  [/\/threads\/([^/]+\/)?runs$/, 'assistant_id'],
  [/\/(api|v2)\/chat$/, 'model', 'messages'],
  [/\/api\/generate$/, 'model', 'prompt'],
  [/\/batches$/, 'input_file_id'],
  [/\/messages\/batches$/, 'requests'],
  [/:batchGenerateContent$/, 'batch'],
];

/** For a request that is no model call. */
export function mayWrite(method: string, path: string, body: Json | undefined): boolean {
  return method === 'POST' ? !onlyComputes(path, body) : !['GET', 'HEAD', 'OPTIONS'].includes(method);
}

/** These are POSTs, and yet change nothing. */
function onlyComputes(path: string, body: Json | undefined): boolean {
  if (COUNTS_TOKENS.test(path) || EMBEDS.test(path)) return true;
  // An application's own `/documents/7/embeddings` stores what it is sent.
  const fields = object(body);
  return TAKES_MODEL_AND_INPUT.test(path) && 'input' in fields && ('model' in fields || IMPLIES_MODEL.test(path));
}

/** It sets a language model to work, whose tokens and tool selections no parser here reads. */
export function isUnreadModelCall(path: string, body: Json | undefined): boolean {
  return UNREAD.some(([ending, ...fields]) => ending.test(path) && fields.every((field) => field in object(body)));
}

/** The response that a request fetches or cancels, in the Responses API. */
export function responseIdIn(path: string): string | undefined {
  return /\/responses\/(resp[^/]+)(\/cancel)?$/.exec(path)?.[1];
}

/** The id that a later request names to go on from this reply. A stream gives it first too. */
export function idOfReply(body: Json | undefined): string | undefined {
  if (typeof body !== 'string') return undefined;
  return (/"id":\s*"(resp[^"]*)"/.exec(body) ?? /"id":\s*"(msg_[^"]*)"/.exec(body))?.[1];
}
