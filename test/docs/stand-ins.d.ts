// What a sample may use without declaring it: the reader's own code.
declare const agent: import('agent-inquest').Agent;
declare const answer: (text: string, userId: string) => Promise<string>;
declare const brief: import('agent-inquest').Brief;
declare const key: string;
declare const requestId: string;
declare const text: string;
declare const userId: string;
declare const realRows: Record<string, number>[];
declare const syntheticRows: Record<string, number>[];
declare const triage: (state: { messages: string[] }) => Promise<{ route: string }>;
declare const graph: { addNode(name: string, node: typeof triage): void };
