import fs from 'node:fs';
import type { Guard } from '../agents/guard.js';
import { readForgotten } from '../history/forgotten/markers.js';
import type { HookEvent } from '../hosts/hook-event.js';
import { parseObject } from '../lib/json.js';
import { openToRead, statOf } from '../workspace/files.js';
import type { ChangeRecord } from './store/location.js';
import { currentPrompt, setPrompt } from './store/prompts.js';

const MOST_TASK_BYTES = 256 * 1024;

/** Notes what the person has asked the agent, or a subagent's task once the host has written it down. */
export function notePrompt(
  { config, workspace }: Guard,
  record: ChangeRecord,
  { agent, prompt, task }: Pick<HookEvent, 'agent' | 'prompt' | 'task'>,
): void {
  const note = (text: string | undefined): void =>
    setPrompt(record, agent, text && readForgotten(workspace).blank(text));
  if (!config.history) {
    if (prompt || currentPrompt(record, agent.id)) note(undefined);
  } else if (prompt) note(prompt);
  else if (task && !currentPrompt(record, agent.id)) {
    const text = task.textOf(parseObject(firstLine(task.file)) ?? {});
    if (text) note(text);
  }
}

function firstLine(file: string): string {
  if (!statOf(file)?.isFile()) return '';
  const [descriptor, bytes] = [openToRead(file), Buffer.allocUnsafe(MOST_TASK_BYTES)];
  try {
    const start = bytes.subarray(0, fs.readSync(descriptor, bytes));
    return start.toString('utf8', 0, Math.max(0, start.indexOf('\n')));
  } finally {
    fs.closeSync(descriptor);
  }
}
