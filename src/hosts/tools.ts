// The kinds of tool that clients have. Each function makes a table's row from the client's names for the arguments.
// A model may leave an argument out or give it the wrong type, so nothing here trusts one.
import { asString, type JsonObject, objectOf } from '../lib/json.js';
import { shellQuote } from '../lib/text.js';
import type { FileChange, Replacement, ToolCall } from './hook-event.js';
import { parsePatch, rewritePatchPaths } from './patch.js';
import type { ToolRow } from './table.js';

/** An argument's name, or several of which the first that is given counts. */
type Key = string | string[];

interface EditKeys {
  from: string;
  to: string;
  all?: string;
  matching?: Replacement['matching'];
}

interface ShellOptions {
  /** `system` is PowerShell on Windows and a POSIX shell elsewhere, under one name. */
  dialect?: 'powershell' | 'system';
  folderKey?: string;
  /** Whether the command outlives the call. A string is the client's id of the background task. */
  background?(input: JsonObject, payload: JsonObject): string | boolean | undefined;
}

export function readTool(pathKey: Key): ToolRow {
  return { ...toolOnPath(pathKey, (path) => ({ kind: 'read', path })), changesFiles: false };
}

export function fileTool(pathKey: Key, change: (path: string, input: JsonObject) => FileChange): ToolRow {
  return toolOnPath(pathKey, (path, input) => ({ kind: 'files', changes: [change(path, input)] }));
}

export function writeTool(pathKey: Key, contentKey: Key): ToolRow {
  return fileTool(pathKey, (path, input) => writeChange(path, input[keyIn(input, contentKey)]));
}

/** Without `keys`, what the edit changes cannot be known beforehand. */
export function editTool(pathKey: Key, keys?: EditKeys): ToolRow {
  return fileTool(pathKey, (path, input) =>
    keys ? editChange(path, input, keys) : { action: 'edit', path },
  );
}

/** Several edits of one file, of which the tool applies all or none. */
export function multiEditTool(pathKey: Key, listKey: string, keys: EditKeys): ToolRow {
  return fileTool(pathKey, (path, { [listKey]: edits }) => {
    const given = Array.isArray(edits) ? edits.map((edit) => replacementOf(objectOf(edit), keys)) : [];
    const areKnown = given.length > 0 && given.every((edit) => edit !== undefined);
    return { action: 'edit', path, replacements: areKnown ? given : undefined };
  });
}

export function patchTool(patchKey: string): ToolRow {
  return {
    changesFiles: true,
    call({ [patchKey]: patch }) {
      const changes = typeof patch === 'string' ? parsePatch(patch) : [];
      return changes.length > 0 ? { kind: 'files', changes } : undefined;
    },
    rewrite(input, { paths }) {
      const patch = input[patchKey];
      const rewritten = paths && typeof patch === 'string' ? rewritePatchPaths(patch, paths) : patch;
      return rewritten === patch ? undefined : { ...input, [patchKey]: rewritten };
    },
  };
}

export function shellTool({ dialect, folderKey, background }: ShellOptions = {}): ToolRow {
  return {
    changesFiles: true,
    folderKey,
    call(input, payload) {
      if (typeof input.command !== 'string') return undefined;
      const isPowerShell = dialect === 'powershell' || (dialect === 'system' && process.platform === 'win32');
      const task = background?.(input, payload);
      return {
        kind: 'shell',
        command: input.command,
        ...(isPowerShell && { dialect: 'powershell' }),
        ...(task && { background: true, taskId: asString(task) }),
      };
    },
    rewrite(input, verdict) {
      const command = verdict.ask?.command ?? verdict.command;
      return command ? { ...input, command } : undefined;
    },
  };
}

/** A tool that leaves a worktree, and may remove it. */
export function exitWorktreeTool(
  folderOf: (input: JsonObject, payload: JsonObject) => string | undefined,
): ToolRow {
  return {
    changesFiles: true,
    call(input, payload) {
      const folder = input.action === 'remove' ? folderOf(input, payload) : undefined;
      return worktreeRemoval(folder, input.discard_changes);
    },
  };
}

/** A client's own removal of a worktree is judged and recorded as the git command that does the same. */
export function worktreeRemoval(folder: string | undefined, force: unknown): ToolCall | undefined {
  if (!folder) return undefined;
  return { kind: 'shell', command: `git worktree remove${force ? ' --force' : ''} ${shellQuote(folder)}` };
}

/** Several tools that go by one name, and are told apart by their arguments. */
export function oneOfTools(choose: (input: JsonObject) => ToolRow): ToolRow {
  return {
    changesFiles: true,
    call: (input, payload, env) => choose(input).call(input, payload, env),
    rewrite: (input, verdict) => choose(input).rewrite?.(input, verdict),
  };
}

/** In every client, an edit with no old text creates the file. */
export function editChange(path: string, input: JsonObject, keys: EditKeys): FileChange {
  if (input[keys.from] === '') return writeChange(path, input[keys.to]);
  const replacement = replacementOf(input, keys);
  return { action: 'edit', path, replacements: replacement && [replacement] };
}

function writeChange(path: string, content: unknown): FileChange {
  return { action: 'write', path, content: typeof content === 'string' ? content : undefined };
}

function replacementOf(edit: JsonObject, { matching = 'loose', ...keys }: EditKeys): Replacement | undefined {
  const [from, to] = [asString(edit[keys.from]), edit[keys.to]];
  const all = keys.all !== undefined && edit[keys.all] === true;
  return from && typeof to === 'string' ? { from, to, all, matching } : undefined;
}

function toolOnPath(pathKey: Key, callOf: (path: string, input: JsonObject) => ToolCall): ToolRow {
  const pathIn = (input: JsonObject): string | undefined => asString(input[keyIn(input, pathKey)]);
  return {
    changesFiles: true,
    call(input) {
      const path = pathIn(input);
      return path ? callOf(path, input) : undefined;
    },
    rewrite(input, { paths }) {
      const target = paths?.get(pathIn(input) ?? '');
      return target ? { ...input, [keyIn(input, pathKey)]: target } : undefined;
    },
  };
}

function keyIn(input: JsonObject, key: Key): string {
  return [key].flat().find((name) => typeof input[name] === 'string') ?? '';
}
