export { browser } from './browser.ts';
export { command } from './command.ts';
export { http } from './http.ts';
export { openai } from './openai.ts';
export { python } from './python/python.ts';
