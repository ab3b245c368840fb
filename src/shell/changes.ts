import path from 'node:path';
import type { FileChange } from '../hosts/hook-event.js';
import { GUARD_DIR, SESSIONS_DIR } from '../workspace/layout.js';
import { escapePattern, hasWildcard, matcher } from './pattern.js';
import type { Shell } from './shell.js';
import { FRESH, fillUnknown, isKnown, MAYBE, PLACEHOLDER, UNKNOWN } from './unknown.js';

const DEVICE = /^\/dev\/(?!shm\/)/;
/** No file system takes a longer path. */
const LONGEST_PATH = 4096;

/** Reports a change to a path as the command spelled it, unless too little is known of where that is. */
export function reportChange(shell: Shell, change: FileChange): FileChange | undefined {
  // Report a removal even if the file is only a possible target, because it cannot be reversed.
  const operand = change.action === 'remove' ? change.path.replaceAll(MAYBE, '') : change.path;
  if (operand === '' || operand.length > LONGEST_PATH || operand.includes('\0')) return undefined;
  if (DEVICE.test(operand)) return undefined;
  const file = shell.resolve(operand);
  if (!isKnown(file)) shell.disk.complete = false;
  if (operand.includes(MAYBE)) return undefined;
  if (!isLocationKnown(file, shell) || !shell.budget.step()) return undefined;
  const recorded = { ...change, path: fillUnknown(file, PLACEHOLDER) };
  shell.analysis.effects.changes.push(recorded);
  if (change.action !== 'remove') shell.disk.create(file, change.action === 'mkdir' ? 'directory' : 'file');
  else if (!change.ignoredToo) shell.disk.remove(file);
  return recorded;
}

/** Opens a file for output now. The function that it returns takes the text, once that is known. */
export function openFile(shell: Shell, operand: string, append = false): (text: string) => void {
  const file = shell.resolve(operand);
  const kind = shell.disk.kindOf(file);
  if (kind === 'directory') return () => {};
  const before = append && kind ? shell.disk.contentOf(file) : '';
  const change = reportChange(shell, { action: append ? 'append' : 'write', path: operand });
  return (text) => {
    if (!change || !shell.budget.afford(before.length + text.length)) return;
    shell.disk.create(file, 'file', before + text);
    if (change.action === 'write' && isKnown(text)) change.content = text;
  };
}

export function writeFile(shell: Shell, operand: string, text = UNKNOWN): void {
  openFile(shell, operand)(text);
}

export function makeFolder(shell: Shell, operand: string): void {
  if (!shell.kindOf(operand)) reportChange(shell, { action: 'mkdir', path: operand });
}

/** A pattern that matched nothing reaches the program as it was typed, and names no file. */
export function isUnmatched(shell: Shell, operand: string): boolean {
  return hasWildcard(operand) && !shell.kindOf(operand);
}

export function removePath(shell: Shell, operand: string): void {
  if (!isUnmatched(shell, operand)) reportChange(shell, { action: 'remove', path: operand });
}

/** For a program that fills a folder with files whose names only it knows. */
export function writeInto(shell: Shell, folder: string): void {
  writeFile(shell, `${folder}/${FRESH}`);
}

/**
 * Whether enough of a path is known to report it. Unknown parts are reported as a placeholder, which looks like a
 * new name: a false alarm if the real value could be an existing one, such as the active session's id. Inside a
 * session the name makes no difference.
 */
function isLocationKnown(file: string, shell: Shell): boolean {
  if (file === UNKNOWN) return false;
  const names = file.split(path.sep);
  const first = names.findIndex((name) => name.includes(UNKNOWN));
  const name = names[first];
  if (name === undefined || names.slice(0, first + 1).some((part) => part.includes(FRESH))) return true;
  const above = names.slice(0, first);
  if (above.at(-1) === SESSIONS_DIR) {
    if (fillUnknown(name, '') === '') return false;
  } else if (above.includes(SESSIONS_DIR) || above.includes(GUARD_DIR)) return true;
  const couldMatch = matcher(fillUnknown(escapePattern(name), '*'));
  return shell.disk.mayWalk && !shell.disk.list(above.join(path.sep) || path.sep).some(couldMatch);
}
