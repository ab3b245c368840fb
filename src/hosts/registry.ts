import { claude } from './claude/adapter.js';
import { codex } from './codex/adapter.js';
import { copilot } from './copilot/adapter.js';
import { cursor } from './cursor/adapter.js';
import { gemini } from './gemini/adapter.js';
import type { HostAdapter } from './host.js';
import { opencode } from './opencode/adapter.js';

export const HOSTS: readonly HostAdapter[] = [claude, codex, gemini, opencode, cursor, copilot];
