// Which agent made a commit. Git gives every agent the person's name, so the guard keeps a note under `state/`.
import path from 'node:path';
import { projectGit } from '../changes/store/git.js';
import type { ChangeRecord } from '../changes/store/location.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import type { DroppedRange } from '../shell/git/types.js';
import { createNote, readNote } from '../workspace/files.js';
import { stateFile, type Workspace } from '../workspace/workspace.js';
import type { MadeCommit } from './rules/table.js';

const MAX_COMMITS = 200;

export function noteMaker(workspace: Workspace, commit: string, { id, parent }: AgentIdentity): void {
  createNote(stateFile(workspace, 'commits', commit), { agent: id, parent });
}

export function makerOf({ state }: Workspace, commit: string): MadeCommit | undefined {
  const { agent, parent } = readNote<MadeCommit>(path.join(state, 'commits', commit)) ?? {};
  return typeof agent === 'string' ? { id: commit, agent, parent } : undefined;
}

/** The commits of a range that no other branch or tag holds, newest first. */
export function unreferencedCommits(record: ChangeRecord, { tip, to, branches }: DroppedRange): string[] {
  const holders = [...branches.map((name) => `--exclude=${name}`), '--branches', '--remotes', '--tags'];
  const range = [`--max-count=${MAX_COMMITS}`, tip, '--not', ...(to ? [to] : []), ...holders, '--'];
  return projectGit(record, ['rev-list', ...range])
    .toString()
    .split('\n')
    .filter(Boolean);
}
