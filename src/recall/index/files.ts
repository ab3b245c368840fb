import fs from 'node:fs';
import path from 'node:path';
import { allJournalOwners, historyFolder, journalNames } from '../../history/journal/files.js';
import type { SessionFolder } from '../../sessions/session.js';
import { listFolder } from '../../workspace/files.js';
import { ARTIFACTS_FOLDER, LOG_FOLDER, SUMMARY_FILE } from '../../workspace/layout.js';
import { stampOf } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { HitKind } from '../types.js';

const PROSE = /\.(md|markdown|txt|rst|adoc|org)$/i;

/** A file that `recall` answers from. */
export interface SourceFile {
  kind: HitKind;
  path: string;
  /** Relative to the workspace, with forward slashes. */
  name: string;
  session?: SessionFolder;
  stats: fs.Stats;
  /** Changes whenever the file does. No clone or archive can predict it. */
  stamp: string;
}

/** Opens no file, since it runs before every question. Links are passed over. */
export function listSourceFiles(workspace: Workspace, onUnreadable: (error: unknown) => void): SourceFile[] {
  const files: SourceFile[] = [];
  const add = (kind: HitKind, file: string, session?: SessionFolder): void => {
    // Its folder has just been listed, and so is behind no link.
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (!stats?.isFile() || stats.size === 0) return;
    const name = file.slice(workspace.root.length).replaceAll(path.sep, '/').replace(/^\//, '');
    files.push({ kind, path: file, name, session, stats, stamp: stampOf(stats) });
  };
  // A second user may read the summaries and notes, although the journals are closed to them.
  const attempt = (list: () => void): void => {
    try {
      list();
    } catch (error) {
      onUnreadable(error);
    }
  };
  for (const session of allJournalOwners(workspace)) {
    const history = historyFolder(workspace, session);
    attempt(() => {
      for (const name of journalNames(history)) add('message', history + path.sep + name, session);
    });
    attempt(() => {
      const folder = session?.path ?? path.join(workspace.sessions, LOG_FOLDER);
      const summary = folder + path.sep + SUMMARY_FILE;
      for (const file of documentsIn(folder)) add(file === summary ? 'summary' : 'note', file, session);
    });
  }
  return files;
}

/** Every file in `artifacts/notes/`, and prose in `artifacts/docs/`, `artifacts/` and `top` itself. */
function* documentsIn(top: string, inner = ''): Generator<string> {
  const [notes, docs] = [`${ARTIFACTS_FOLDER}/notes/`, `${ARTIFACTS_FOLDER}/docs/`];
  for (const entry of listFolder(top)) {
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    const [file, below] = [top + path.sep + entry.name, `${inner}${entry.name}/`];
    if (entry.isFile() && (inner.startsWith(notes) || PROSE.test(entry.name))) yield file;
    const leadsOn = below === `${ARTIFACTS_FOLDER}/` || below.startsWith(notes) || below.startsWith(docs);
    if (entry.isDirectory() && leadsOn) yield* documentsIn(file, below);
  }
}
