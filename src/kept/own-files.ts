// Tells which unrecorded files an agent made itself. The record cannot, so each conversation has a list under `state/`
// of when its commands ran and which files its tools wrote, to compare with the files' own times.
import type fs from 'node:fs';
import path from 'node:path';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { ignoringErrors } from '../lib/errors.js';
import { parseObject } from '../lib/json.js';
import { makeFolder, readText, writeInPlace } from '../workspace/files.js';
import { fileKey } from '../workspace/paths.js';
import type { Workspace } from '../workspace/workspace.js';
import { storedPath } from '../workspace/workspace.js';

/** Times are by the file system's clock. */
interface Activity {
  /** A command ran during this time. */
  ran?: [from: number, to: number];
  /** A file that a tool wrote. On disk its path is relative to the workspace. */
  file?: string;
  /**
   * When the tool wrote it. Absent if the file was somebody else's, since many tools edit by replacing the file with a
   * new one.
   */
  modified?: number;
}

function listFile({ state }: Workspace, agent: AgentIdentity): string {
  return path.join(state, 'activity', fileKey(agent.parent ?? agent.id));
}

/** Never throws, so that a full disk stops no call. */
export function noteActivity(workspace: Workspace, agent: AgentIdentity, activity: Activity): void {
  const list = listFile(workspace, agent);
  const line = JSON.stringify({ ...activity, file: activity.file && storedPath(workspace, activity.file) });
  ignoringErrors(() => {
    makeFolder(path.dirname(list));
    writeInPlace(list, `\n${line}`, 'a');
  });
}

/** Returns a test of whether this conversation both created a file and was the last to write it. */
export function ownFiles(
  workspace: Workspace,
  agent: AgentIdentity,
): (file: string, stats: fs.Stats) => boolean {
  const lines = (readText(listFile(workspace, agent)) ?? '').split('\n');
  const activities = lines.map((line): Activity => parseObject(line) ?? {});
  const spans = activities.flatMap(({ ran }) => (ran ? [ran] : []));
  const [written, others] = [new Map<string, number>(), new Set<string>()];
  for (const { file, modified } of activities) {
    if (file && modified) written.set(path.resolve(workspace.root, file), modified);
    else if (file) others.add(path.resolve(workspace.root, file));
  }
  const isInCommand = (time: number): boolean => spans.some(([from, to]) => time > from && time <= to);
  return (file, { birthtimeMs, mtimeMs }) =>
    !others.has(file) &&
    (written.has(file) || isInCommand(birthtimeMs)) &&
    // Use the birth time too, since `cp -p`, `tar` and `unzip` give a new file an old modification time.
    (written.get(file) === mtimeMs || isInCommand(Math.max(mtimeMs, birthtimeMs)));
}
