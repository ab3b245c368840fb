import path from 'node:path';
import { newerFormatError } from '../lib/errors.js';
import { isObject, parseObject } from '../lib/json.js';
import { readText } from '../workspace/files.js';
import { linkOnWayTo } from '../workspace/own-folders.js';
import { quickHash } from '../workspace/paths.js';
import { versionIn } from './rules.js';
import type { EmptyContainers } from './settings.js';
import type { InstallTarget } from './target.js';
import { withLineEnds } from './text-file.js';

const FORMAT = 1;

/**
 * What `uninstall` could not tell from the files alone. It is committed beside the shim, so it outlives `state/`
 * and serves in a clone. Without it, `uninstall` removes every file that it leaves empty.
 */
export interface Receipt {
  format: number;
  /** The version of this package that last changed the wiring. The first release did not record it. */
  version?: string;
  hosts: string[];
  /** A digest of each file that is wholly ours, to tell an older version's text from a person's. */
  written: Record<string, string>;
  /** The files and folders that were there but empty, and the files with empty objects or arrays that we filled. */
  found: Record<string, EmptyContainers>;
  statusLine?: true;
  /** The hosts to whose settings `init` added the MCP server. */
  mcp?: string[];
}

export function receiptFile(target: InstallTarget): string {
  return path.join(target.hooks, 'receipt.json');
}

/** Anything in it that is not understood, as after a bad merge, counts as not recorded. */
export function readReceipt(target: InstallTarget): Receipt {
  const text = linkOnWayTo(receiptFile(target)) ? undefined : readText(receiptFile(target));
  const stored = parseObject(text ?? '') ?? {};
  if (Number(stored.format) > FORMAT) throw newerFormatError(receiptFile(target), stored.format, FORMAT);
  const isBlank = (value: unknown): value is string => typeof value === 'string' && value.trim() === '';
  const found = Object.entries(only(stored.found, isObject));
  return {
    format: FORMAT,
    version: versionIn(stored.version),
    hosts: Array.isArray(stored.hosts) ? stored.hosts.filter((host) => typeof host === 'string') : [],
    written: only(stored.written, (value) => typeof value === 'string'),
    found: Object.fromEntries(found.map(([name, emptyContainers]) => [name, only(emptyContainers, isBlank)])),
    ...(stored.statusLine === true && { statusLine: true }),
    ...(Array.isArray(stored.mcp) && { mcp: stored.mcp.filter((host) => typeof host === 'string') }),
  };
}

/** Git may have changed the line ends since. */
export function digestOf(text: string): string {
  return quickHash(withLineEnds(text));
}

function only<T>(object: unknown, fits: (value: unknown) => value is T): Record<string, T> {
  const entries = isObject(object) ? Object.entries(object) : [];
  return Object.fromEntries(entries.filter((entry): entry is [string, T] => fits(entry[1])));
}
