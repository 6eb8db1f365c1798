import { captureFetch } from './capture/http/fetch.ts';

export * as agents from './agents/index.ts';
export { checkFidelity } from './audits/fidelity/check-fidelity.ts';
export { source } from './capture/sources/source.ts';
export { event, handoff, now, random, span, uuid } from './capture/steps.ts';
export { retrieval, tool } from './capture/tool.ts';
export type { Check } from './checks/check.ts';
export type { CheckResult } from './checks/custom.ts';
export * as checks from './checks/index.ts';
export * as match from './checks/path/match.ts';
export { fingerprint } from './core/fingerprint.ts';
export type { Message, Run, Step } from './core/run.ts';
export { logEthicalFailure, logInteraction, verifyReproducibility } from './live/log.ts';
export { record } from './live/record.ts';
export { runCase } from './suite/run-case.ts';
export { type Agent, type AgentInput, type Case, defineSuite, type Suite } from './suite/suite.ts';
export type { Brief, Character, Persona } from './testers/persona.ts';
export * as personas from './testers/personas.ts';
export * as probes from './testers/probes/index.ts';
export type { Probe } from './testers/probes/probe.ts';

// A client keeps the `fetch` that it finds when it is constructed, which is usually right after this import.
captureFetch();
