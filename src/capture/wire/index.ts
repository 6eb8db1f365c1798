export type { Chunk } from './body.ts';
export { detectModelRequest, type ModelRequest } from './detect.ts';
export type { Charges } from './draft.ts';
export { parseReply, type Reply } from './reply.ts';
