/** Names on disk, relative to the workspace and with forward slashes. People script against these. */
export const GUARD_DIR = '.session-guard';
export const CONFIG_FILE = `${GUARD_DIR}/config.json`;
export const STATE_DIR = `${GUARD_DIR}/state`;
export const SESSIONS_DIR = 'sessions';
export const LOG_FOLDER = 'captains-log';
export const ARCHIVE_FOLDER = '.archive';
/** Conversations held while no session was active. */
export const UNFILED_FOLDER = '.unfiled';
export const BACKUPS_DIR = '.swarm/backups';
/** Where `report` writes by default. */
export const REPORT_FILE = 'session-report.html';

/** Names inside a session's folder. */
export const METADATA_FILE = 'metadata.json';
export const SUMMARY_FILE = 'session-summary.md';
export const EVENTS_FILE = 'events.jsonl';
export const HISTORY_FOLDER = 'history';
export const ARTIFACTS_FOLDER = 'artifacts';
export const IGNORE_FILE = '.gitignore';

export const ARTIFACT_KINDS = ['code', 'tests', 'docs', 'scripts', 'notes'] as const;
export type ArtifactKind = (typeof ARTIFACT_KINDS)[number];

/**
 * A session's `.gitignore`, keeping any lines that a person put there. Ignoring `metadata.json` while
 * the session is active stops `active` from travelling through git, and hides it from stash and clean.
 */
export function sessionIgnoreText(existing: string, active: boolean): string {
  const always = [IGNORE_FILE, EVENTS_FILE, `${HISTORY_FOLDER}/`].map((name) => `/${name}`);
  const ours = new Set([...always, `/${METADATA_FILE}`]);
  const theirs = existing.split(/\r?\n/).filter((line) => line !== '' && !ours.has(line));
  return `${[...theirs, ...(active ? ours : always)].join('\n')}\n`;
}

/** `notes.md`, then `notes-2.md`, `notes-3.md`: the names under which clashing files are all kept. */
export function numbered(file: string, attempt: number): string {
  if (attempt === 1) return file;
  const nameStart = Math.max(file.lastIndexOf('/'), file.lastIndexOf('\\')) + 1;
  // The extensions begin at the first dot, as in `.test.js`, that is not part of a version, as in `release-1.2.md`.
  const offset = file.slice(nameStart + 1).search(/\.(?!\d)|\.\d+[a-z]\w*$/i);
  const end = offset < 0 ? file.length : nameStart + 1 + offset;
  return `${file.slice(0, end)}-${attempt}${file.slice(end)}`;
}

/** The first of the numbered names that is not taken. */
export function firstFree(file: string, taken: (candidate: string) => boolean): string {
  for (let attempt = 1; ; attempt++) {
    if (!taken(numbered(file, attempt))) return numbered(file, attempt);
  }
}

/** Where a file goes when its session is merged into the active one. That session's own records go under `notes/`. */
export function mergedPath(sourceId: string, inner: string): string {
  const records = [METADATA_FILE, SUMMARY_FILE, EVENTS_FILE, IGNORE_FILE, `${HISTORY_FOLDER}/${IGNORE_FILE}`];
  if (!records.includes(inner)) return inner;
  // Under its own name, a search for metadata would find a second session here.
  return `${ARTIFACTS_FOLDER}/notes/from-${sourceId}/${inner === METADATA_FILE ? `${inner}.original` : inner}`;
}

/** The user-level shims, under the home folder. Not `.session-guard/`, which would make all of it a workspace. */
export const USER_DIR = '.local/share/session-guard';
