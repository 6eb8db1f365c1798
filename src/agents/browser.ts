import { resolve } from 'node:path';
import { badInput } from '../core/errors.ts';
import { fields, listOf, name, whole } from '../core/rules.ts';
import type { Agent } from './agent.ts';
import type { BrowserOptions } from './browser-options.ts';
import { ChatPage } from './chat-page.ts';
import { headerName } from './endpoint.ts';
import { remoteAgent } from './remote.ts';
import { TRIAL_VALUES, urlTemplate } from './template.ts';
import { traceOptions, traces } from './traces/options.ts';
import type { Turn } from './turn.ts';

const RULES = fields(
  {
    url: urlTemplate(TRIAL_VALUES),
    input: name,
    send: name,
    replies: name,
    error: name,
    busy: name,
    done: name,
    click: listOf(name),
    frame: name,
    ready: name,
    storageState: name,
    timeoutMs: whole(1, 2 ** 31 - 1),
    executable: name,
    correlationHeader: headerName,
    traces,
  },
  'url',
  'input',
  'replies',
);

/** An agent behind a chat page, in Chromium. Each trial has a fresh browser context. */
export function browser(options: BrowserOptions): Agent<object> {
  RULES(options, 'browser');
  if ((options.busy === undefined) === (options.done === undefined)) {
    throw badInput(
      'browser needs one signal that a reply is complete: busy, a selector that shows while the agent answers, or ' +
        'done, one that appears when it has finished.',
    );
  }
  const { url, replies } = options;
  const storageState = options.storageState && resolve(options.storageState);
  const connect = (first: Turn): ChatPage => new ChatPage({ ...options, storageState }, first);
  return remoteAgent('browser', { url, replies }, connect, traceOptions(options));
}
