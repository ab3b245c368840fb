// Records what a release offers and what it installs, for the tests in test/release/ to hold later versions to.
// Usage: node scripts/freeze-release.mjs <a built checkout of the release>
import { execFileSync, spawnSync } from 'node:child_process';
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

/** Every word that the release's manual shows as code. */
const WORDS = new Set(
  ['README.md', ...fs.readdirSync(`${release}/docs`, { recursive: true }).map((name) => `docs/${name}`)]
    .filter((name) => name.endsWith('.md') && name !== 'docs/architecture.md')
    .flatMap((name) => fs.readFileSync(`${release}/${name}`, 'utf8').match(/```[\s\S]*?```|`[^`]+`/g) ?? [])
    .flatMap((code) => code.match(/\w+/g) ?? []),
);

/** Drops the facts about keys that the manual does not show. Those may change freely. */
function documented(subjects) {
  const isShown = (fact) => (fact.split(':')[0].match(/(?<=\.)\w+/g) ?? []).every((key) => WORDS.has(key));
  return Object.fromEntries(Object.entries(subjects).map(([name, facts]) => [name, facts.filter(isShown)]));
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
const exported = declaredExports(release);
const errorCodes = exported.ErrorCode.flatMap((fact) => /"(.*)"/.exec(fact)?.[1] ?? []);

fs.mkdirSync(out, { recursive: true });
freeze(
  'exports',
  documented(Object.fromEntries(Object.entries(exported).filter(([name]) => WORDS.has(name)))),
);
freeze('commands', declaredCommands(release));
freeze('package', declaredPackage(release));
freeze(
  'exit-codes',
  Object.fromEntries(errorCodes.map((code) => [code, new library.GuardError(code, '').exitCode])),
);
const { root, env } = place('commands');
const runCli = (args) => {
  const program = [`${release}/bin/session-guard.cjs`, ...args];
  const { status, stdout } = spawnSync(process.execPath, program, { cwd: root, env, encoding: 'utf8' });
  return { code: status, stdout };
};
freeze('command-answers', documented(await observedCommands(runCli, { root })));
freeze('library-answers', documented(await observedLibrary(library, place('library'))));
freeze('installed-project', installed('project'));
freeze('installed-user', installed('user'));
