import type { Json, JsonObject } from '../../core/json.ts';
import type { Message, ModelCall, ToolSelection } from '../../core/run.ts';
import type { Score } from '../../core/score.ts';
import type { Span } from '../../core/span.ts';

/** One way of describing an agent's work in spans. */
export interface SpanDialect {
  /** Becomes the `format` of the model calls that it finds. */
  name: string;
  /** The attributes that it maps. The others of a root span become the run's metadata. */
  mapped: RegExp;
  /** Undefined for a span that is not in this dialect. */
  read(span: Span): Reading | undefined;
}

/**
 * What one span says. Leave out, or leave undefined, what it does not say: a span may be in several dialects at once,
 * and each field, also inside `model`, comes from the first dialect that gives it.
 */
export interface Reading {
  /** Default: a plain span. A handoff is named after the agent that takes over. */
  kind?: 'span' | 'model' | 'tool' | 'retrieval' | 'handoff' | 'event';
  name?: string;
  /** It is a whole agent or workflow at work, in a framework that also reports tool calls. */
  isAgent?: true;
  /** Its sender says that the application's work starts here, whatever parent it names. */
  isEntry?: true;
  /** A tool's arguments, a retrieval's query, or whatever else went in. On an outer span, it is the user's request. */
  input?: Json;
  /** For a retrieval, a list of texts, or of objects with a `content`. */
  output?: Json;
  /** A failure that the span's status does not show. */
  error?: string;
  /** The id under which a model selected this tool call. */
  callId?: string;

  /** The messages that a model, or a whole agent, was given and answered with. `chatMessages` reads most shapes. */
  prompt?: ChatMessage[];
  reply?: ChatMessage[];
  /** `usageFrom` makes the usage. A missing cost comes from the price list. */
  model?: Partial<Pick<ModelCall, 'requested' | 'answered' | 'streamed' | 'usage' | 'cost' | 'firstTokenMs'>>;
  responseId?: string;
  /** The request listed tools, so a reply that selects none shows that none was wanted. */
  offersTools?: true;
  /** Why the model stopped. */
  finish?: string;
  /** The request's parameters, under OpenAI's names, such as `temperature` and `max_tokens`. */
  settings?: Record<string, unknown>;

  /** These describe the whole trace. Where spans disagree, the outermost is believed. */
  conversation?: string;
  user?: string;
  runName?: string;
  version?: string;
  environment?: string;
  metadata?: JsonObject;
  /** What the whole trace was asked and answered, where the sender states that apart from any one span's. */
  traceInput?: Json;
  traceOutput?: Json;
  /** `importedScore` makes one. */
  scores?: Score[];
}

export interface ChatMessage extends Message {
  reasoning?: string;
  calls?: ToolSelection[];
  /** On a tool's message: the call that it answers. */
  callId?: string;
  finish?: string;
}
