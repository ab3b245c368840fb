// Functions that only the library has. The CLI never loads this file.
import * as z from 'zod/mini';
import { type GuardOptions, openGuard as open } from '../../agents/guard.js';
import { summary as readSummary } from '../../continuity/summary.js';
import { runHook as answerHook } from '../../hooks/run.js';
import type { Environment } from '../../lib/environment.js';
import { isObject } from '../../lib/json.js';
import { maskSecrets as mask } from '../../lib/secrets.js';
import { explainShell as explainCommand } from '../../protect/explain.js';
import { sessionJson as toJson } from '../../sessions/session.js';
import { agentSdkHooks as hooksForSdk } from '../agent-sdk/hooks.js';
import { guardQuery as wrapQuery } from '../agent-sdk/query.js';
import { type Guard, libraryFunction, operation } from '../define.js';
import { callback, flag, object, optional, satisfying, text } from '../fields.js';
import * as reading from './history.js';
import * as recording from './recording.js';

const actor = satisfying('a person, a script or an agent with an id', (value) => {
  if (!isObject(value)) return false;
  if (value.kind === 'agent') return isObject(value.agent) && typeof value.agent.id === 'string';
  return value.kind === 'person' || value.kind === 'script';
});
const [cwd, env] = [optional(text), optional(object)];

export const openGuard = libraryFunction((options?: GuardOptions) => open(options) as unknown as Guard, {
  options: { directory: optional(text), cwd, env, actor: optional(actor), now: callback, onNotice: callback },
});

export const history = { ...reading, ...recording };

export const summary = operation(readSummary, { parameters: { id: optional(text) } });

export const explainShell = operation(explainCommand, {
  parameters: { command: text },
  options: { subagent: optional(flag) },
});

export const runHook = libraryFunction(
  async (host: string, payload: string, env: Environment): Promise<string> => answerHook(host, payload, env),
  { parameters: { host: text, payload: text, env: object } },
);

export const agentSdkHooks = libraryFunction(hooksForSdk, { options: { cwd, env, hooks: optional(object) } });

export const guardQuery = libraryFunction(wrapQuery, { parameters: { query: callback.def.innerType } });

export const maskSecrets = libraryFunction(mask, { parameters: { text } });

export const sessionJson = libraryFunction(toJson, {
  parameters: { session: z.looseObject({ id: text, path: text }, 'must be an object') },
});
