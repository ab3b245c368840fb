import path from 'node:path';
import type { FileChange } from '../../hosts/hook-event.js';
import type { GitEffect } from '../../shell/git/types.js';
import type { Threat } from './table.js';

/** What is known of the disk before the call. */
export interface Places {
  exists(file: string): boolean;
  /** Whether a file there would still be in one of the workspace's checkouts. */
  isInside(file: string): boolean;
}

/** What a call's removals and writes put at stake. Their paths are absolute. */
export function threatsOfChanges(changes: FileChange[], places: Places): Threat[] {
  const renamed = new Set(
    changes.flatMap(({ path: to, movedFrom }) => (movedFrom && places.isInside(to) ? movedFrom : [])),
  );
  const gone = new Set<string>();
  const [removed, replaced] = [new Set<string>(), new Set<string>()];
  const written = new Map<string, Threat>();
  for (const change of changes) {
    const file = change.path;
    if (change.byGit || gone.has(file) || !places.exists(file)) continue;
    if (change.action === 'remove') {
      gone.add(file);
      // Work that moves within the workspace is not lost: its lines keep their owners.
      if (!renamed.has(file)) removed.add(file);
    } else if (change.action !== 'write') continue;
    else if (change.movedFrom || change.copied) replaced.add(file);
    else
      written.set(file, { kind: 'overwrite', action: 'this write', paths: [file], content: change.content });
  }
  const discards: Threat[] = [
    { kind: 'discard', action: 'this removal', paths: [...removed], limited: ['rm'] },
    { kind: 'discard', action: 'this copy or move', paths: [...replaced] },
  ];
  return [...discards.filter(({ paths }) => paths.length > 0), ...written.values()];
}

export function threatOfGit({ action, top, files, rewritten, lines, limited, ...rest }: GitEffect): Threat {
  const absolute = (file: string): string => path.join(top, file);
  return {
    ...rest,
    action: `\`${action}\``,
    top,
    paths: files.map(absolute),
    rewritten: rewritten?.map(absolute),
    lines: lines && new Map([...lines].map(([file, texts]) => [absolute(file), texts])),
    limited: limited && ['git', ...limited],
  };
}
