import type { Command } from '../command.js';
import { AGENTS_COMMANDS } from './agents/index.js';
import { CHANGES_COMMANDS } from './changes/index.js';
import { HISTORY_COMMANDS } from './history/index.js';
import { INSIGHT_COMMANDS } from './insight/index.js';
import { RECALL_COMMANDS } from './recall/index.js';
import { RELAY_COMMANDS } from './relay/index.js';
import { REPAIR_COMMANDS } from './repair/index.js';
import { SESSIONS_COMMANDS } from './sessions/index.js';
import { SETUP_COMMANDS } from './setup/index.js';

/** The commands that `--help` opens with, in order. It only names the others. */
export const DAILY = 'init status start pause resume next closeout list changes undo recall doctor'.split(
  ' ',
);

/** Every command, under its heading in the help and in the command reference. */
export const COMMANDS: Record<string, Command[]> = {
  Setup: SETUP_COMMANDS,
  Sessions: SESSIONS_COMMANDS,
  Agents: AGENTS_COMMANDS,
  Changes: CHANGES_COMMANDS,
  'Handoff and insight': INSIGHT_COMMANDS,
  Conversations: [...RECALL_COMMANDS, ...HISTORY_COMMANDS, ...RELAY_COMMANDS],
  Repair: REPAIR_COMMANDS,
};
