// Paths that are relative to a checkout or a workspace, with forward slashes.

/** Whether `path` is `folder` or lies under it. The empty folder is the whole checkout. */
export function isUnder(path: string, folder: string): boolean {
  return folder === '' || path === folder || (path.startsWith(folder) && path[folder.length] === '/');
}

/** A `.gitignore` pattern that matches only this path, relative to the folder of the ignore file. */
export function literalPattern(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}`;
}
