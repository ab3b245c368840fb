import type { HostAdapter } from './adapter.js';
import { claude } from './claude.js';

export const HOSTS: readonly HostAdapter[] = [claude];
