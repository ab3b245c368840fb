import * as variables from '../guard/environment.js';
import * as running from '../guard/exec.js';
import { operation } from './operation.js';

export type { AgentIdentity, AgentPresence } from '../core/agents.js';

export const environment = operation(variables.environment);
export const enrol = operation(variables.enrol);
export const exec = operation(running.exec);
