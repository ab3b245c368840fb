// Tells the shim where an agent's commands are recorded, so that it can ask git whether anything changed
// without starting Node. An empty note says that there is nothing to ask. With no note it hands the call on.
import path from 'node:path';
import {
  exists,
  makeFolder,
  readText,
  removeFile,
  rename,
  viaTemporary,
  writeInPlace,
} from '../../workspace/files.js';
import { fileKey } from '../../workspace/paths.js';
import { stateFile, type Workspace } from '../../workspace/workspace.js';
import { findGit } from './git.js';
import type { ChangeRecord } from './location.js';

function noteFile({ state }: Workspace, agent: string): string {
  return path.join(state, 'recording', fileKey(agent));
}

/** One value a line, in the order in which hooks/run.sh reads them. */
function linesFor({ checkout, store, local, repository, env }: ChangeRecord): string[] {
  return [checkout, store, local, repository?.gitDir ?? '', repository?.commonDir ?? '', findGit(env) ?? ''];
}

export function writeShimNote(workspace: Workspace, agent: string, record: ChangeRecord | undefined): void {
  const lines = record ? linesFor(record) : [];
  if (lines.some((line) => line.includes('\n'))) {
    dropShimNote(workspace, agent);
    return;
  }
  const [file, text] = [noteFile(workspace, agent), lines.map((line) => `${line}\n`).join('')];
  if (readText(file) === text) return;
  makeFolder(stateFile(workspace, 'recording'));
  viaTemporary(file, (temporary) => {
    writeInPlace(temporary, text);
    if (exists(temporary)) rename(temporary, file);
  });
}

export function dropShimNote(workspace: Workspace, agent: string): void {
  removeFile(noteFile(workspace, agent));
}

/** The checkout in which the agent's last command began. */
export function notedCheckout(workspace: Workspace, agent: string): string | undefined {
  return readText(noteFile(workspace, agent))?.split('\n')[0] || undefined;
}
