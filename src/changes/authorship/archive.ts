// The authors of committed work that has left the log: under `authors/`, a file for each path, a version a line.
import path from 'node:path';
import { parseJsonLines } from '../../lib/json-lines.js';
import { listFolder, readTextLines, removeFile } from '../../workspace/files.js';
import { quickHash } from '../../workspace/paths.js';
import { appendJsonLine } from '../store/files.js';
import type { ChangeRecord } from '../store/location.js';
import type { AuthoredVersion, Block } from './versions.js';

const FORMAT = 1;

function archiveFile({ store }: ChangeRecord, name: string): string {
  return path.join(store, 'authors', `${quickHash(name)}.jsonl`);
}

/** Needs the lock. */
export function archiveVersion(record: ChangeRecord, version: AuthoredVersion): void {
  appendJsonLine(archiveFile(record, version.path), { format: FORMAT, ...version });
}

/** Oldest first. */
export function archivedVersions(record: ChangeRecord, name: string): AuthoredVersion[] {
  return versionsIn(archiveFile(record, name)).filter((version) => version.path === name);
}

export function* allArchivedVersions({ store }: ChangeRecord): Generator<AuthoredVersion> {
  const folder = path.join(store, 'authors');
  for (const { name } of listFolder(folder)) yield* versionsIn(path.join(folder, name));
}

export function archivedPrompts(record: ChangeRecord): Set<string | undefined> {
  const prompts = new Set<string | undefined>();
  for (const { blocks } of allArchivedVersions(record))
    for (const { writer } of blocks) prompts.add(writer.prompt);
  return prompts;
}

export function dropArchive(record: ChangeRecord, name: string): void {
  removeFile(archiveFile(record, name));
}

function versionsIn(file: string): AuthoredVersion[] {
  const isBlock = (block?: Partial<Block>): boolean => Boolean(block?.writer) && Array.isArray(block?.prints);
  const versions = parseJsonLines(readTextLines(file), ({ format, ...version }) =>
    format === FORMAT && Array.isArray(version.blocks) && version.blocks.every(isBlock)
      ? (version as unknown as AuthoredVersion)
      : undefined,
  );
  return [...versions];
}
