import type { Declare } from './declare.ts';

export function declareRollout(_command: Declare): void {}
