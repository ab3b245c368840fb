import type { Command } from '../../command.js';
import { mcpCommand } from './mcp.js';
import { recallCommand } from './recall.js';

export const RECALL_COMMANDS: Command[] = [recallCommand, mcpCommand];
