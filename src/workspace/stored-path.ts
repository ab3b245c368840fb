import path from 'node:path';
import type { Workspace } from './workspace.js';

/** A path as notes under `state/` hold it, so that they outlast a rename or another mount of the workspace. */
export function storedPath({ root }: Workspace, file: string): string {
  return path.relative(root, file);
}
