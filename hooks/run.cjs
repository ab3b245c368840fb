// session-guard: hands a client's hook payload to the guard on Windows. It is run.sh and outer.sh for Node alone.
// It only locates the package, whose small entry file calls the hook server from this same process.
// `session-guard init` copies this file, so edits are lost. It must load in a clone that lacks the package.
const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');

const PROJECT_SHIM = '.session-guard/hooks/run.cjs';
const USER_SHIM = '.local/share/session-guard/hooks/run.cjs';
const BUNDLE = 'dist/hook.cjs';
const HOME = path.dirname(__dirname);

/**
 * A client runs the hooks of every scope, so this leaves the call to the hooks in `projectSettings` or
 * `userSettings`. A project's file is relative to `launch` or, after ":/", to the top of its repository.
 */
function run(host, { launch, projectSettings = [], userSettings } = {}) {
  const isTaken = projectHasHooks(path.resolve(launch || '.'), projectSettings) || userHasHooks(userSettings);
  // The payload is read all the same, since a client reports a hook that closes its input early.
  if (isTaken && !process.env.SESSION_GUARD_PROBE) return void textOf(0);

  const { node, bundle } = locate();
  if (!bundle) return warn('is not installed on this machine');
  process.env.SESSION_GUARD_SHIM = HOME;
  if (node !== process.execPath) {
    if (spawnSync(node, [bundle, host], { stdio: 'inherit', windowsHide: true }).status !== 0)
      warn('failed to run');
    return;
  }
  try {
    process.argv = [node, bundle, host];
    require(bundle);
  } catch {
    warn('failed to run');
  }
}

/** The text of a file or descriptor, and nothing if it cannot be read. */
function textOf(file) {
  try {
    return file === 0 || fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8') : '';
  } catch {
    return '';
  }
}

function upward(folder) {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...upward(parent)];
}

/** The checkout that holds `folder`, its git folder, and the main checkout, which differs in a worktree. */
function checkoutOf(folder) {
  const top = upward(folder).find((candidate) => fs.existsSync(path.join(candidate, '.git'))) || folder;
  const [, linked = '.git'] = /^gitdir: (.+)/.exec(textOf(path.join(top, '.git'))) || [];
  const gitDir = path.resolve(top, linked);
  const [, main = top] = /^(.+)[\\/]\.git[\\/]worktrees[\\/]/.exec(gitDir) || [];
  return { top, gitDir, main };
}

/** It reads the workspace's files and never runs one. */
function projectHasHooks(launch, settings) {
  if (settings.length === 0) return false;
  if (!upward(launch).some((folder) => fs.existsSync(path.join(folder, PROJECT_SHIM)))) return false;
  const { top, main } = checkoutOf(launch);
  return settings.some((file) => {
    // In a worktree, the personal settings that load are the main checkout's.
    const repository = file.endsWith('.local.json') ? main : top;
    const place = file.startsWith(':/') ? path.join(repository, file.slice(2)) : path.join(launch, file);
    return textOf(place).includes(PROJECT_SHIM);
  });
}

function userHasHooks(settings) {
  if (!settings || !textOf(settings).includes(USER_SHIM)) return false;
  return fs.existsSync(path.join(process.env.HOME || os.homedir(), USER_SHIM));
}

/** Node and the guard's bundle: as init recorded them, or wherever the package has gone since. */
function locate() {
  // Only a project's shim may take a program's path from the project.
  const root = path.basename(HOME) === '.session-guard' && fs.realpathSync.native(path.dirname(HOME));
  const runtime = root ? projectRuntime(root) : textOf(path.join(HOME, 'state/runtime'));
  const [node = '', recorded = ''] = runtime.split('\n');
  const inModules = (folder) => path.join(folder, 'node_modules/session-guard', BUNDLE);
  const nearby = root ? upward(root).map(inModules) : [path.join(HOME, BUNDLE)];
  // npm puts a global package beside its commands on Windows, and under ../lib elsewhere.
  const global = pathFolders().flatMap((folder) => [folder, path.join(folder, '../lib')].map(inModules));
  return {
    node: fs.existsSync(node) ? node : process.execPath,
    bundle: [recorded, ...nearby, ...global].find((file) => fs.existsSync(file)),
  };
}

/** Not the relative ones, which would lead into the workspace. */
function pathFolders() {
  return (process.env.PATH || '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
}

/** A worktree shares the main checkout's state, unless it keeps its own. */
function projectRuntime(root) {
  const { top, main } = checkoutOf(root);
  for (const folder of new Set([root, path.join(main, path.relative(top, root))])) {
    const state = path.join(folder, '.session-guard/state');
    const text = textOf(path.join(state, 'runtime'));
    if (text && isLocalRuntime(folder, state)) return text;
  }
  return '';
}

/** Whether the file was made here, and did not come with a clone or an archive. The stamp saves asking git. */
function isLocalRuntime(root, state) {
  const [runtime, stamp] = [path.join(state, 'runtime'), path.join(state, 'checked')];
  const statsOf = (file) => fs.lstatSync(file, { throwIfNoEntry: false });
  if ([path.dirname(state), state, runtime, stamp].some((file) => statsOf(file)?.isSymbolicLink()))
    return false;
  const isStamped = textOf(stamp) === `${root}\n`;
  const index = statsOf(path.join(checkoutOf(root).gitDir, 'index'));
  if (isStamped && (!index || statsOf(stamp).mtimeMs > index.mtimeMs)) return true;
  const tracked = trackedRuntime(root);
  return tracked === undefined ? isStamped : tracked === '';
}

/** Undefined if git cannot say. Git is named in full, since Windows looks for a program in the workspace first. */
function trackedRuntime(root) {
  const git = pathFolders()
    .map((folder) => path.join(folder, process.platform === 'win32' ? 'git.exe' : 'git'))
    .find((file) => fs.existsSync(file));
  if (!git) return undefined;
  const options = ['core.fsmonitor=false', 'safe.bareRepository=explicit', 'safe.directory=*'];
  const list = ['ls-files', '--recurse-submodules', '--', ':(icase).session-guard/state/runtime'];
  const { status, stdout } = spawnSync(git, [...options.flatMap((option) => ['-c', option]), ...list], {
    cwd: root,
    env: Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith('GIT_'))),
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    windowsHide: true,
  });
  return status === 0 ? stdout : undefined;
}

/** Warns once in each conversation. The note is made only if its name is free, so a link there is never followed. */
function warn(trouble) {
  const [, conversation = 'unknown'] = /"session_id":\s*"([\w-]{1,100})"/.exec(textOf(0)) || [];
  try {
    fs.writeFileSync(path.join(os.tmpdir(), `session-guard-warned-${conversation}`), '', { flag: 'wx' });
  } catch (error) {
    if (error.code === 'EEXIST' && !process.env.SESSION_GUARD_PROBE) return;
  }
  const remedy = 'Install the session-guard package, and run: session-guard init';
  console.log(
    JSON.stringify({
      systemMessage: `session-guard ${trouble}, so agents are not being guarded here. ${remedy}`,
    }),
  );
}

module.exports = run;
if (require.main === module) run(process.argv[2]);
