// Takes the place of `../index.ts` in dist/recall.cjs, which then starts without parsing any other command.
import type { Command } from '../../command.js';
import { recallCommand } from './recall.js';

export const DAILY = [recallCommand.name];
export const COMMANDS: Record<string, Command[]> = { Conversations: [recallCommand] };
