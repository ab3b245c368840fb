/** `path` is what `preWrite` returned for `requested`. */
export function preWriteJson(path: string, requested: string): { path: string; redirected: boolean } {
  return { path, redirected: path !== requested };
}
