import { deliverRest } from '../writes/worktree-copies.js';
import { afterTool } from './after-tool.js';
import { attendance, departure } from './attendance.js';
import { beforeTool } from './before-tool.js';
import { changes } from './changes.js';
import { conversationStart } from './conversation.js';
import type { Handler, Observer } from './observer.js';
import { pausedTurnEnd, pausedTurnStart } from './paused-turns.js';
import { messages, waitingMessages } from './protection.js';
import { sharedVariables } from './shared-variables.js';
import { shellVariables } from './shell-variables.js';
import { unfiledWork } from './unfiled.js';

const toolCalls: Observer = { judges: true, 'before-tool': beforeTool, 'after-tool': afterTool };

const worktreeCopies: Observer = {
  'turn-end': deliverRest,
  compaction: deliverRest,
  'agent-end': deliverRest,
};

// Imported on demand, so that a tool call never loads the transcript readers.
const capture: Handler = async ({ guard }, event) =>
  (await import('../history/capture.js')).captureHistory(guard, event);

const history: Observer = {
  'agent-start': capture,
  prompt: capture,
  'turn-end': capture,
  compaction: capture,
  'agent-end': capture,
};

/** Every feature of the hook, in the order in which they run. Once one refuses a call, the rest are skipped. */
export const OBSERVERS: readonly Observer[] = [
  pausedTurnStart,
  shellVariables,
  attendance,
  waitingMessages,
  unfiledWork,
  toolCalls,
  sharedVariables,
  changes,
  messages,
  worktreeCopies,
  history,
  conversationStart,
  departure,
  pausedTurnEnd,
];
