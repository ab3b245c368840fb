import * as claiming from '../../claims/operations.js';
import * as hooking from '../../hooks/run.js';
import * as claimModule from '../../lifecycle/claim.js';
import * as variables from '../../spawn/environment.js';
import * as running from '../../spawn/exec.js';
import * as explaining from '../../writes/explain.js';
import * as writing from '../../writes/pre-write.js';
import * as promoting from '../../writes/promote.js';
import { callback, flag, guard, object, optional, options, text, texts } from './arguments.js';
import { operation } from './operation.js';

export type { AgentPresence } from '../../agents/identity.js';
export type { Claim } from '../../claims/rules.js';
export type { AgentIdentity } from '../../hosts/hook-event.js';
export type { Explanation } from '../../writes/explain.js';

export const environment = operation(variables.environment, { guard });
export const enrol = operation(variables.enrol, { guard, name: optional(text) });
export const exec = operation(running.exec, {
  guard,
  argv: texts,
  options: options({ agent: text, onSpawn: callback }),
});
export const explain = operation(explaining.explain, {
  guard,
  path: text,
  options: options({ subagent: flag }),
});
export const explainShell = operation(explaining.explainShell, {
  guard,
  command: text,
  options: options({ subagent: flag }),
});
export const preWrite = operation(writing.preWrite, { guard, path: text });
export const promote = operation(promoting.promote, { guard, artifact: text, destination: optional(text) });
export const claim = operation(claimModule.claim, {
  guard,
  globs: texts,
  options: options({ ttl: text, reason: text }),
});
export const release = operation(claiming.release, { guard, globs: optional(texts) });
export const listClaims = operation(claiming.listClaims, { guard });
export const runHook = operation(hooking.runHook, { host: text, payload: text, env: object });
