import { programOnPath } from './programs.js';

/** A clone can hold a folder that looks like a bare repository, whose config could name a program to run. */
export const SAFE_GIT_OPTIONS = [
  '--no-optional-locks',
  '-c',
  'safe.bareRepository=explicit',
  '-c',
  'core.fsmonitor=false',
];

/** Given a bare name, Windows would run a `git.exe` that lies in the workspace. */
export function gitProgram(): string | undefined {
  return process.platform === 'win32' ? programOnPath('git', process.env) : 'git';
}

/** Git's output, or undefined if git is missing or fails, as it does outside a repository. */
export function gitSync(cwd: string, ...args: string[]): string | undefined {
  const git = gitProgram();
  if (!git) return undefined;
  // Loaded on use, since most hook calls start no process.
  const { execFileSync } = process.getBuiltinModule('node:child_process');
  try {
    // Stdin must be ignored, not piped: Codex's sandbox refuses the socket that a pipe would need.
    return execFileSync(git, [...SAFE_GIT_OPTIONS, ...args], {
      cwd,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'ignore'],
      maxBuffer: 256 * 1024 * 1024,
      timeout: 20_000,
    });
  } catch {
    return undefined;
  }
}

/** The names in the output of a git command that was given `-z`. */
export function namesIn(output = ''): string[] {
  return output.split('\0').filter(Boolean);
}

/** The files under `folder` that git tracks, relative to it. */
export function trackedFiles(folder: string): string[] {
  return namesIn(gitSync(folder, 'ls-files', '-z'));
}
