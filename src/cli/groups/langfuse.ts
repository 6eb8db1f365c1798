import type { Declare } from './declare.ts';

export function declareLangfuse(_command: Declare): void {}
