import { traceShell } from '../../src/shell/analyse.js';
import { runPowerShell } from '../../src/shell/powershell.js';

const FILES = [
  '.git/HEAD',
  '.session-guard/state/pointer',
  'README.md',
  'src/app.ts',
  'src/cache.pyc',
  'src/.env',
  'sessions/session-1-old/metadata.json',
  'sessions/session-2-now/metadata.json',
  'sessions/session-2-now/artifacts/code/a.js',
];

/** A workspace at `/ws` that exists only in memory. */
export function memoryWorld(files = FILES) {
  const folders = new Map();
  for (const file of files) {
    const names = ['ws', ...file.split('/')];
    for (const [depth, name] of names.entries()) {
      const folder = `/${names.slice(0, depth).join('/')}`;
      folders.set(folder, (folders.get(folder) ?? new Set()).add(name));
    }
  }
  const paths = new Set(files.map((file) => `/ws/${file}`));
  return {
    cwd: '/ws',
    env: {
      HOME: '/home/me',
      CLAUDECODE: '1',
      ACTIVE_SESSION_ID: 'session-2-now',
      SESSION_ARTIFACTS_DIR: '/ws/sessions/session-2-now/artifacts',
    },
    kindOf: (path) => (folders.has(path) ? 'directory' : paths.has(path) ? 'file' : undefined),
    list: (folder) => [...(folders.get(folder) ?? [])],
  };
}

/** The analysis with nothing to catch its errors. */
export function effectsOf(command, world = memoryWorld(), dialect = undefined) {
  const effects = { changes: [], invocations: [], gitBringsFiles: false };
  traceShell(command, world, effects, { dialect, runPowerShell });
  return effects;
}

/** Such as `write src/a, remove b`. */
export function changesOf(command, world, dialect) {
  return effectsOf(command, world, dialect)
    .changes.map(({ action, path, ignoredToo }) => {
      const relative = path === '/ws' ? '.' : path.replace(/^\/ws\//, '');
      return `${ignoredToo ? 'clean' : action} ${relative}`;
    })
    .join(', ');
}
