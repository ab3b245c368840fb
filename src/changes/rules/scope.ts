// Which files the record covers.
import {
  ARTIFACTS_FOLDER,
  BACKUPS_DIR,
  LOG_FOLDER,
  SESSIONS_DIR,
  STATE_DIR,
} from '../../workspace/layout.js';

/** A larger file is listed without its bytes. */
export const MAX_FILE_BYTES = 10 * 1024 * 1024;

const SECRETS = [
  ...['.env*', '.netrc', '.npmrc', '.pypirc', '.pgpass', '.git-credentials', '.ssh/', '.aws/', '.gnupg/'],
  ...['*.pem', '*.key', '*.p12', '*.pfx', '*.jks', '*.keystore', '*.ppk', '*.tfstate', '*.tfstate.backup'],
  ...['*.PEM', '*.KEY', '*.P12', '*.PFX', 'id_rsa*', 'id_dsa*', 'id_ecdsa*', 'id_ed25519*'],
  ...['*.env', '.dev.vars', '*.tfvars', '.htpasswd', '.kube/', '**/.docker/config.json', 'credentials.json'],
  ...['secrets.json', 'secrets.yaml', 'secrets.yml', 'secrets.toml', 'session-report.html'],
];
const BULK = ['node_modules', '.venv/', 'venv/', '__pycache__/', '.tox/', '.gradle/', '.next/', '.DS_Store'];

const SECRET_PATH = new RegExp(
  `(?:^|/)(?:${SECRETS.map((pattern) =>
    pattern.replace('**/', '').replaceAll('.', '\\.').replaceAll('*', '[^/]*').replace(/\/$/, ''),
  ).join('|')})(?:/|$)`,
);

/** Whether a file with this path is left out of the record as a secret, unless git tracks it. */
export function isSecretPath(path: string): boolean {
  return SECRET_PATH.test(path);
}

/**
 * Patterns in git's ignore syntax that outrank the project's own; the last that matches decides. They do
 * not apply to files that git tracks.
 * `sessions` is a pattern for the names of the sessions whose artifacts are looked for.
 */
export function ignorePatterns(sessions: string): string[] {
  const artifacts = `/${SESSIONS_DIR}/${sessions}/${ARTIFACTS_FOLDER}`;
  const log = `/${SESSIONS_DIR}/${LOG_FOLDER}`;
  return [
    ...[`!/${SESSIONS_DIR}`, `/${SESSIONS_DIR}/*/*`, `!${artifacts}`, `!${artifacts}/**`, `!${log}/**`],
    ...[`/${STATE_DIR}`, `/${BACKUPS_DIR}`, ...SECRETS, ...BULK],
    // Git tries the last patterns first, and may have thousands of sessions' folders to test.
    ...[`/${SESSIONS_DIR}/*`, `!/${SESSIONS_DIR}/${sessions}/`, `/${SESSIONS_DIR}/.*`, `!${log}`],
  ];
}

export const REPORT_PREFIX = '<!doctype html>\n<!-- session-guard report -->\n';
/** How a report that holds conversations or diffs begins. Under any name, its bytes stay out of the record. */
export const PRIVATE_REPORT_PREFIX = `${REPORT_PREFIX}<!-- private -->\n`;

const SESSION_WORK = new RegExp(`^${SESSIONS_DIR}/(?:${LOG_FOLDER}|[^./][^/]*/${ARTIFACTS_FOLDER})/`);
const GUARD_FILES = new RegExp(`^(?:${SESSIONS_DIR}|${STATE_DIR}|${BACKUPS_DIR})/`, 'i');

/**
 * False for a path that leaves the checkout or enters a repository's own folder, and for the guard's own
 * files even if git tracks them: an undo of a session's metadata could make a second session active.
 */
export function isRecordable(path: string): boolean {
  if (/(?:^|\/)(?:\.{0,2}|\.git)(?:\/|$)/i.test(path)) return false;
  return !GUARD_FILES.test(path) || SESSION_WORK.test(path);
}
