/** A clone can hold a folder that looks like a bare repository, whose config could name a program to run. */
const SAFELY = ['--no-optional-locks', '-c', 'safe.bareRepository=explicit', '-c', 'core.fsmonitor=false'];

/** Git's output, or undefined if git is missing or fails, as it does outside a repository. */
export function gitSync(cwd: string, ...args: string[]): string | undefined {
  // Loaded on use, since most hook calls start no process.
  const { execFileSync } = process.getBuiltinModule('node:child_process');
  try {
    // Stdin must be ignored, not piped: Codex's sandbox refuses the socket that a pipe would need.
    return execFileSync('git', [...SAFELY, ...args], {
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

export async function git(cwd: string, ...args: string[]): Promise<string | undefined> {
  return gitSync(cwd, ...args);
}

/** The names in the output of a git command that was given `-z`. */
export function namesIn(output = ''): string[] {
  return output.split('\0').filter(Boolean);
}

/** The files under `folder` that git tracks, relative to it. */
export async function trackedFiles(folder: string): Promise<string[]> {
  return namesIn(await git(folder, 'ls-files', '-z'));
}
