import type { Command } from '../../command.js';
import { envCommand } from './env.js';
import { execCommand } from './exec.js';

export const AGENTS_COMMANDS: Command[] = [execCommand, envCommand];
