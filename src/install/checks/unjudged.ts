// The last call of each client that reached a hook and could not be judged, kept so that `doctor` can report it.
import path from 'node:path';
import type { Guard } from '../../agents/guard.js';
import type { HookEvent } from '../../hosts/hook-event.js';
import { HOSTS } from '../../hosts/registry.js';
import { readNote, writeNote } from '../../workspace/files.js';
import type { InputTracker } from '../../workspace/input-tracker.js';
import { packageVersion } from '../../workspace/package-root.js';
import { stateFile } from '../../workspace/workspace.js';

const FOLDER = 'unjudged';
const REPORT_FOR_MS = 7 * 86_400_000;

interface UnjudgedCall {
  tool: string;
  at: number;
  /** Another version of this package may know the tool. */
  version: string;
}

export function noteUnjudgedCall(guard: Guard, { agent, tool = '' }: HookEvent): void {
  const call: UnjudgedCall = { tool, at: guard.now().getTime(), version: packageVersion() };
  writeNote(stateFile(guard.workspace, FOLDER, agent.host), call);
}

export function unjudgedCalls(
  guard: Guard,
  inputTracker: InputTracker,
): (UnjudgedCall & { title: string })[] {
  return HOSTS.flatMap(({ name, title }) => {
    const file = path.join(guard.workspace.state, FOLDER, name);
    const call = inputTracker.note(file) && readNote<UnjudgedCall>(file);
    const isCurrent = call?.version === packageVersion() && guard.now().getTime() - call.at < REPORT_FOR_MS;
    return isCurrent ? { ...call, tool: String(call.tool), title } : [];
  });
}
