import type { Command } from '../../command.js';
import { blameCommand } from './blame.js';
import { changesCommand } from './changes.js';
import { undoCommand } from './undo.js';

export const CHANGES_COMMANDS: Command[] = [changesCommand, blameCommand, undoCommand];
