import * as reporting from '../guard/status.js';
import { operation } from './operation.js';

export type { Problem } from '../core/roster.js';
export type { AgentStatus, Status } from '../guard/status.js';

export const status = operation(reporting.status);
