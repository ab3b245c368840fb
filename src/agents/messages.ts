// Messages that wait under `state/` for an agent's next call.
import path from 'node:path';
import { listFolder, readNote, removeFile, writeNote } from '../workspace/files.js';
import { fileKey, quickHash } from '../workspace/paths.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';

/** Leaves a message for an agent's next call. */
export function leaveMessage(workspace: Workspace, agent: string, text: string): void {
  writeNote(stateFile(workspace, 'messages', `${fileKey(agent)}.${quickHash(text)}`), { text });
}

/** Of several hooks of one agent that run at once, each message goes to the one that removes it. */
export function takeMessages(workspace: Workspace, agent: string): string[] {
  const folder = path.join(workspace.state, 'messages');
  const own = listFolder(folder).filter(({ name }) => name.startsWith(`${fileKey(agent)}.`));
  return own.flatMap(({ name }) => {
    const text = readNote(path.join(folder, name))?.text;
    return removeFile(path.join(folder, name)) && typeof text === 'string' ? text : [];
  });
}
