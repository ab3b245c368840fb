import { listClaims, release } from '../../claims/operations.js';
import { runHook } from '../../hooks/run.js';
import { claim } from '../../lifecycle/claim.js';
import { explainShell } from '../../protect/explain.js';
import { enrol, environment } from '../../spawn/environment.js';
import { exec } from '../../spawn/exec.js';
import { explain } from '../../writes/explain.js';
import { preWrite } from '../../writes/pre-write.js';
import { promote } from '../../writes/promote.js';
import { agentSdkHooks } from '../agent-sdk/hooks.js';
import { guardQuery } from '../agent-sdk/query.js';
import { callback, flag, guard, object, optional, options, text, texts } from './arguments.js';
import { operation } from './operation.js';

export const agentsOperations = {
  environment: operation(environment, { guard }),
  enrol: operation(enrol, { guard, name: optional(text) }),
  exec: operation(exec, {
    guard,
    argv: texts,
    options: options({ agent: text, onSpawn: callback }),
  }),
  explain: operation(explain, {
    guard,
    path: text,
    options: options({ subagent: flag }),
  }),
  explainShell: operation(explainShell, {
    guard,
    command: text,
    options: options({ subagent: flag }),
  }),
  preWrite: operation(preWrite, { guard, path: text }),
  promote: operation(promote, { guard, artifact: text, destination: optional(text) }),
  claim: operation(claim, {
    guard,
    globs: texts,
    options: options({ ttl: text, reason: text }),
  }),
  release: operation(release, { guard, globs: optional(texts) }),
  listClaims: operation(listClaims, { guard }),
  runHook: operation(runHook, { host: text, payload: text, env: object }),
  agentSdkHooks: operation(agentSdkHooks, { options: options({ cwd: text, env: object, hooks: object }) }),
  guardQuery: operation(guardQuery, { query: callback }),
};
