import path from 'node:path';
import { maskSecrets } from '../lib/secrets.js';
import type { Workspace } from '../workspace/workspace.js';

const MOST_CHARACTERS = 1000;

/**
 * A refusal's words as the event log keeps them: masked, and with paths relative to the workspace. The lines that it
 * quotes from a file are left out, since the log holds no file contents.
 */
export function messageForRecord({ root }: Workspace, message: string): string {
  const own = message.replace(/(?:\n> .*)+/g, '\n(quoted lines left out)');
  // In a workspace at the top of a disk, the root is every separator.
  const text = maskSecrets(path.dirname(root) === root ? own : own.replaceAll(root + path.sep, ''));
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
}
