import path from 'node:path';

/** On Windows, Git Bash writes `C:\ws` as `/c/ws`. */
export function nativePath(text: string): string {
  return path.sep === '/'
    ? text
    : text.replace(/^\/([a-z])(?:\/|$)/i, (_, drive) => `${drive.toUpperCase()}:/`);
}
