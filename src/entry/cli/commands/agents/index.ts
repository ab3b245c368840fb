import type { Command } from '../../command.js';
import { claimCommand } from './claim.js';
import { claimsCommand } from './claims.js';
import { envCommand } from './env.js';
import { execCommand } from './exec.js';
import { explainCommand } from './explain.js';
import { hookCommand } from './hook.js';
import { preWriteCommand } from './pre-write.js';
import { promoteCommand } from './promote.js';
import { releaseCommand } from './release.js';

export const AGENTS_COMMANDS: Command[] = [
  execCommand,
  envCommand,
  explainCommand,
  promoteCommand,
  claimCommand,
  releaseCommand,
  claimsCommand,
  preWriteCommand,
  hookCommand,
];
