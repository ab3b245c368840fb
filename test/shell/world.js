import { traceShell } from '../../src/shell/analyse.js';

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
export function effectsOf(command, world = memoryWorld()) {
  const effects = { changes: [], invocations: [], gitBringsFiles: false };
  traceShell(command, world, effects);
  return effects;
}

/** Such as `write src/a, remove b`. */
export function changesOf(command, world) {
  return effectsOf(command, world)
    .changes.map(({ action, path, ignoredToo }) => {
      const relative = path === '/ws' ? '.' : path.replace(/^\/ws\//, '');
      return `${ignoredToo ? 'clean' : action} ${relative}`;
    })
    .join(', ');
}
