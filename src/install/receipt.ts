import path from 'node:path';
import * as z from 'zod/mini';
import { newerFormatError } from '../lib/errors.js';
import { parseObject } from '../lib/json.js';
import { readText } from '../workspace/files.js';
import { linkOnWayTo } from '../workspace/own-folders.js';
import { quickHash } from '../workspace/paths.js';
import { versionIn } from './checks/rules.js';
import { withLineEnds } from './edit/text-file.js';
import type { InstallTarget } from './target.js';

const FORMAT = 1;

const NAMES = z.array(z.string());

/**
 * What `uninstall` could not tell from the files alone. It is committed beside the shim, so it outlives `state/`
 * and serves in a clone. Without it, `uninstall` removes every file that it leaves empty.
 * A member that is not understood, as after a bad merge, counts as not recorded.
 */
const RECEIPT = z.object({
  format: z.catch(z.literal(FORMAT), FORMAT),
  /** The version of this package that last changed the wiring. */
  version: z.optional(z.pipe(z.unknown(), z.transform(versionIn))),
  hosts: z.catch(NAMES, () => []),
  /** A digest of each file that is wholly ours, to tell an older version's text from a person's. */
  written: z.catch(z.record(z.string(), z.string()), () => ({})),
  /** The files and folders that were there but empty, each with the `EmptyContainers` in it that we filled. */
  found: z.catch(z.record(z.string(), z.record(z.string(), z.string().check(z.regex(/^\s*$/)))), () => ({})),
  statusLine: z.catch(z.optional(z.literal(true)), undefined),
  /** The clients to whose settings `init` added the MCP server. */
  mcp: z.catch(z.optional(NAMES), undefined),
});

export type Receipt = z.infer<typeof RECEIPT>;

export function receiptFile(target: InstallTarget): string {
  return path.join(target.hooks, 'receipt.json');
}

export function readReceipt(target: InstallTarget): Receipt {
  const text = linkOnWayTo(receiptFile(target)) ? undefined : readText(receiptFile(target));
  const stored = parseObject(text ?? '') ?? {};
  if (Number(stored.format) > FORMAT) throw newerFormatError(receiptFile(target), stored.format, FORMAT);
  // `version` is named so that it keeps its place in the file when `init` sets it.
  return RECEIPT.parse({ version: undefined, ...stored });
}

/** Git may have changed the line ends since. */
export function digestOf(text: string): string {
  return quickHash(withLineEnds(text));
}
