// Records what a release offers and what it installs, for the tests in test/release/ to hold later versions to.
// Usage: node scripts/freeze-release.mjs <a built checkout of the release>
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { declaredCommands, declaredExports, declaredPackage } from '../test/release/declared.js';
import { observedCommands, observedLibrary } from '../test/release/observed.js';

const release = path.resolve(process.argv[2]);
const { version } = JSON.parse(fs.readFileSync(`${release}/package.json`, 'utf8'));
const out = `test/fixtures/release-${version}`;
const base = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'session-guard-')));
process.on('exit', () => fs.rmSync(base, { recursive: true }));

function place(name) {
  const [root, home] = [`${base}/${name}/ws`, `${base}/${name}/home`];
  for (const folder of [root, home]) fs.mkdirSync(folder, { recursive: true });
  return { root, home, env: { HOME: home, PATH: `${path.dirname(process.execPath)}:/usr/bin:/bin` } };
}

/** One entry to a line. A file that is there already is never replaced. */
function freeze(name, entries) {
  const lines = Object.entries(entries).map((entry) => entry.map((part) => JSON.stringify(part)).join(': '));
  fs.writeFileSync(`${out}/${name}.json`, `{\n${lines.join(',\n')}\n}\n`, { flag: 'wx' });
}

function installed(scope) {
  const { root, home, env } = place(scope);
  const hosts = ['claude', 'codex', 'gemini', 'opencode'].flatMap((host) => ['--host', host]);
  const args = [
    `${release}/bin/session-guard.cjs`,
    'init',
    ...hosts,
    ...(scope === 'user' ? ['--user'] : []),
  ];
  execFileSync('git', ['init', '--quiet'], { cwd: root, env });
  execFileSync(process.execPath, args, { cwd: root, env });
  const top = scope === 'user' ? home : root;
  const portable = (text) => text.replace(`${process.execPath}\n${release}/`, '<node>\n<package>/');
  return Object.fromEntries(
    fs
      .readdirSync(top, { recursive: true })
      .filter((name) => !name.startsWith('.git/') && fs.statSync(`${top}/${name}`).isFile())
      .sort()
      .map((name) => [name, portable(fs.readFileSync(`${top}/${name}`, 'utf8'))]),
  );
}

const library = await import(`${release}/dist/lib/index.js`);
const { COMMANDS } = await import(`${release}/dist/lib/entry/cli/commands/index.js`);
const { COMMON_OPTIONS } = await import(`${release}/dist/lib/entry/cli/command.js`);
const exported = declaredExports(release);
const errorCodes = exported.ErrorCode.flatMap((fact) => /"(.*)"/.exec(fact)?.[1] ?? []);

fs.mkdirSync(out, { recursive: true });
freeze('exports', exported);
freeze('commands', declaredCommands(Object.values(COMMANDS).flat()));
freeze('package', declaredPackage(release, COMMON_OPTIONS));
freeze(
  'exit-codes',
  Object.fromEntries(errorCodes.map((code) => [code, new library.GuardError(code, '').exitCode])),
);
freeze('command-answers', observedCommands(release, place('commands')));
freeze('library-answers', await observedLibrary(library, place('library')));
freeze('installed-project', installed('project'));
freeze('installed-user', installed('user'));
