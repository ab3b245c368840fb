import * as claiming from '../guard/claims.js';
import * as variables from '../guard/environment.js';
import * as running from '../guard/exec.js';
import * as explaining from '../guard/explain.js';
import * as writing from '../guard/pre-write.js';
import * as promoting from '../guard/promote.js';
import { operation } from './operation.js';

export type { AgentIdentity, AgentPresence } from '../core/agents.js';
export type { Claim } from '../core/claims.js';
export type { Explanation } from '../guard/explain.js';
export { runHook } from '../guard/hook/run.js';

export const environment = operation(variables.environment);
export const enrol = operation(variables.enrol);
export const exec = operation(running.exec);
export const explain = operation(explaining.explain);
export const explainShell = operation(explaining.explainShell);
export const preWrite = operation(writing.preWrite);
export const promote = operation(promoting.promote);
export const claim = operation(claiming.claim);
export const release = operation(claiming.release);
export const listClaims = operation(claiming.listClaims);
