/** Git's output, or undefined if git is missing or fails, as it does outside a repository. */
export async function git(cwd: string, ...args: string[]): Promise<string | undefined> {
  const { execFileSync } = await import('node:child_process');
  try {
    // Stdin must be ignored, not piped: Codex's sandbox refuses the socket that a pipe would need.
    return execFileSync('git', ['--no-optional-locks', ...args], {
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

/** The files under `folder` that git tracks, relative to it. */
export async function trackedFiles(folder: string): Promise<string[]> {
  return (await git(folder, 'ls-files', '-z'))?.split('\0').filter(Boolean) ?? [];
}
