import type { Declare } from './declare.ts';

export function declareProxy(_command: Declare): void {}
