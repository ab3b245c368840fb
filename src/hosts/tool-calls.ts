import path from 'node:path';
import { asString, type JsonObject, objectOf } from '../lib/json.js';
import type { Replacement, ToolCall, Verdict } from './hook-event.js';
import { parsePatch, rewritePatchPaths } from './patch.js';

// Hosts name their tools' arguments differently, and a model may leave one out or give it the wrong type.
// Each function here takes the values as they came, and gives undefined for a call that cannot run.

export function shellCall(command: unknown): ToolCall | undefined {
  return typeof command === 'string' ? { kind: 'shell', command } : undefined;
}

export function powerShellCall(command: unknown): ToolCall | undefined {
  return typeof command === 'string' ? { kind: 'shell', command, dialect: 'powershell' } : undefined;
}

/** For a tool that runs PowerShell on Windows, under the same name as it runs Bash elsewhere. */
export function systemShellCall(command: unknown): ToolCall | undefined {
  return process.platform === 'win32' ? powerShellCall(command) : shellCall(command);
}

export function readCall(file: unknown): ToolCall | undefined {
  const target = asString(file);
  return target ? { kind: 'read', path: target } : undefined;
}

export function writeCall(file: unknown, text: unknown): ToolCall | undefined {
  const target = asString(file);
  const content = typeof text === 'string' ? text : undefined;
  return target ? { kind: 'files', changes: [{ action: 'write', path: target, content }] } : undefined;
}

/** In every host, an edit with no old text creates the file. */
export function editCall(
  file: unknown,
  from: unknown,
  to: unknown,
  all?: unknown,
  matching: Replacement['matching'] = 'loose',
): ToolCall | undefined {
  if (from === '') return writeCall(file, to);
  const target = asString(file);
  const known = typeof from === 'string' && typeof to === 'string';
  const replacements = known ? [{ from, to, all: all === true, matching }] : undefined;
  return target ? { kind: 'files', changes: [{ action: 'edit', path: target, replacements }] } : undefined;
}

/** Several exact edits of one file, of which the tool applies all or none. */
export function multiEditCall(file: unknown, edits: unknown): ToolCall | undefined {
  const given = Array.isArray(edits) ? edits.map(objectOf) : [];
  const known = given.flatMap(({ old_string: from, new_string: to, replace_all: all }): Replacement[] =>
    typeof from === 'string' && from !== '' && typeof to === 'string'
      ? [{ from, to, all: all === true, matching: 'exact' }]
      : [],
  );
  const replacements = known.length > 0 && known.length === given.length ? known : undefined;
  const target = asString(file);
  return target ? { kind: 'files', changes: [{ action: 'edit', path: target, replacements }] } : undefined;
}

export function patchCall(patch: unknown): ToolCall | undefined {
  const changes = typeof patch === 'string' ? parsePatch(patch) : [];
  return changes.length > 0 ? { kind: 'files', changes } : undefined;
}

/** Where a shell call runs, when its tool takes a folder that may be relative or left out. */
export function workingFolder(cwd: string, folder: unknown): string {
  return path.resolve(cwd, asString(folder) ?? '.');
}

/** The whole of `input` with the path under `key` redirected, or undefined if it stays. */
export function redirectPath(input: JsonObject, key: string, { paths }: Verdict): JsonObject | undefined {
  const target = paths?.get(asString(input[key]) ?? '');
  return target ? { ...input, [key]: target } : undefined;
}

/** The whole of `input` with the paths of the patch under `key` redirected, or undefined if all stay. */
export function redirectPatch(input: JsonObject, key: string, { paths }: Verdict): JsonObject | undefined {
  const patch = input[key];
  if (!paths || typeof patch !== 'string') return undefined;
  const rewritten = rewritePatchPaths(patch, paths);
  return rewritten === patch ? undefined : { ...input, [key]: rewritten };
}
