import type { HostAdapter } from './adapter.js';
import { claude } from './claude.js';
import { codex } from './codex.js';
import { copilot } from './copilot.js';
import { cursor } from './cursor.js';
import { gemini } from './gemini.js';
import { opencode } from './opencode.js';

export const HOSTS: readonly HostAdapter[] = [claude, codex, gemini, opencode, cursor, copilot];
