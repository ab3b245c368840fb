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

/** Times are by the file system's clock, and paths are absolute, but relative to the workspace on disk. */
interface Activity {
  ran?: [from: number, to: number];
  wrote?: [file: string, modified: number];
  /** Somebody else's file that the agent changed. Many tools do that by making a new file in its place. */
  changed?: string;
}

function listFile({ state }: Workspace, agent: AgentIdentity): string {
  return path.join(state, 'activity', fileKey(agent.parent ?? agent.id));
}

function withPaths({ ran, wrote, changed }: Activity, convert: (file: string) => string): Activity {
  return { ran, wrote: wrote && [convert(wrote[0]), wrote[1]], changed: changed && convert(changed) };
}

/** Never throws, so that a full disk stops no call. */
export function noteActivity(workspace: Workspace, agent: AgentIdentity, activity: Activity): void {
  const file = listFile(workspace, agent);
  ignoringErrors(() => {
    makeFolder(path.dirname(file));
    writeInPlace(
      file,
      `\n${JSON.stringify(withPaths(activity, (name) => storedPath(workspace, name)))}`,
      'a',
    );
  });
}

/** Returns a test of whether this conversation both created a file and was the last to write it. */
export function ownFiles(
  workspace: Workspace,
  agent: AgentIdentity,
): (file: string, stats: fs.Stats) => boolean {
  const lines = (readText(listFile(workspace, agent)) ?? '').split('\n');
  const activities = lines.map((line) =>
    withPaths(parseObject(line) ?? {}, (name) => path.resolve(workspace.root, name)),
  );
  const spans = activities.flatMap(({ ran }) => (ran ? [ran] : []));
  const written = new Map(activities.flatMap(({ wrote }) => (wrote ? [wrote] : [])));
  const others = new Set(activities.map(({ changed }) => changed));
  const isInCommand = (time: number): boolean => spans.some(([from, to]) => time > from && time <= to);
  return (file, { birthtimeMs, mtimeMs }) =>
    !others.has(file) &&
    (written.has(file) || isInCommand(birthtimeMs)) &&
    // `cp -p`, `tar` and `unzip` give a new file an earlier time.
    (written.get(file) === mtimeMs || isInCommand(Math.max(mtimeMs, birthtimeMs)));
}
