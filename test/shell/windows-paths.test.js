import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { memoryWorld } from './world.js';

// A copy of the analysis with Windows's `path`. Test files share their modules, so a mock would reach the others.
const { outputFiles } = await build({
  stdin: {
    contents: "export * from '../../src/shell/git/pathspec.ts'; export * from './world.js';",
    resolveDir: import.meta.dirname,
  },
  alias: { 'node:path': 'node:path/win32' },
  bundle: true,
  platform: 'node',
  format: 'cjs',
  write: false,
});
const copy = {};
new Function('module', 'require', outputFiles[0].text)(copy, process.getBuiltinModule);
const { effectsOf, select } = copy.exports;

/** The workspace in memory, at `C:\ws`. */
function effects(command, { inBash = false } = {}) {
  const { kindOf, list } = memoryWorld();
  const inMemory = (file) => file.replace(/^C:/, '').replaceAll('\\', '/');
  const world = {
    cwd: 'C:\\ws',
    env: { USERPROFILE: 'C:\\Users\\me' },
    kindOf: (file) => kindOf(inMemory(file)),
    list: (folder) => list(inMemory(folder)),
  };
  return effectsOf(command, world, inBash ? undefined : 'powershell');
}

test.each([
  ['ri C:\\ws\\src\\app.ts, ~\\a', ['C:\\ws\\src\\app.ts', 'C:\\Users\\me\\a']],
  ['ri $PWD\\src\\*', ['C:\\ws\\src\\.env', 'C:\\ws\\src\\app.ts', 'C:\\ws\\src\\cache.pyc']],
  ['cd sessions; gci ..\\src -Filter *.pyc | % { ri $_.FullName }', ['C:\\ws\\src\\cache.pyc']],
  ['gi README.md | Move-Item -Destination src', ['C:\\ws\\README.md', 'C:\\ws\\src\\README.md']],
])('with Windows paths: %s', (command, paths) => {
  expect(effects(command).changes.map(({ path }) => path)).toEqual(paths);
});

test("Git Bash's /c/ is the drive C:", () => {
  const { changes } = effects('rm /c/ws/README.md; cd /c/ws/src && rm app.ts', { inBash: true });
  expect(changes.map(({ path }) => path)).toEqual(['C:\\ws\\README.md', 'C:\\ws\\src\\app.ts']);
});

test.each(['sh .session-guard\\hooks\\run.sh claude', 'node .session-guard\\hooks\\run.cjs claude'])(
  'with Windows paths, %s runs the hook',
  (command) => expect(effects(command).invocations).toMatchObject([{ argv: ['-C', 'C:/ws', 'hook'] }]),
);

test.each(['src/lib/a.ts', 'src\\lib', 'src/*/a.ts', '/c/ws/src', 'C:\\ws\\src\\lib\\a.ts'])(
  "with Windows paths, %s chooses a file by git's name for it",
  (pathspec) => {
    expect(select([pathspec], { top: 'C:\\ws', prefix: '', magic: [] }).has('src/lib/a.ts')).toBe(true);
  },
);
