import type { Command } from '../../command.js';
import { checkCommand } from './check.js';
import { closeoutCommand } from './closeout.js';
import { ensureCommand } from './ensure.js';
import { listCommand } from './list.js';
import { logCommand } from './log.js';
import { pauseCommand } from './pause.js';
import { resumeCommand } from './resume.js';
import { showCommand } from './show.js';
import { startCommand } from './start.js';

export const SESSIONS_COMMANDS: Command[] = [
  startCommand,
  ensureCommand,
  closeoutCommand,
  pauseCommand,
  resumeCommand,
  listCommand,
  showCommand,
  logCommand,
  checkCommand,
];
