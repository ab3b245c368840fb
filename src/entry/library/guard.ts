import { openGuard } from '../../agents/guard.js';
import { isObject } from '../../lib/json.js';
import { callback, kind, object, options, text } from './arguments.js';
import { operation } from './operation.js';

const actor = kind('a person, a script or an agent with an id', (value) => {
  if (!isObject(value)) return false;
  if (value.kind === 'agent') return isObject(value.agent) && typeof value.agent.id === 'string';
  return value.kind === 'person' || value.kind === 'script';
});

export const guardOperations = {
  openGuard: operation(openGuard, {
    options: options({ directory: text, cwd: text, env: object, actor, now: callback, onNotice: callback }),
  }),
};
