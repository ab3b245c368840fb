// A marker keeps what was forgotten from being recorded again. It holds salted hashes, never the text or the id.

import path from 'node:path';
import * as z from 'zod/mini';
import { GuardError, ignoringErrors } from '../../lib/errors.js';
import { prettyJson } from '../../lib/json.js';
import { parseStored, refuseNewerFormat } from '../../lib/stored-json.js';
import {
  listFolder,
  lstatOf,
  makeFolder,
  makePrivateFolder,
  readText,
  replaceFile,
} from '../../workspace/files.js';
import { trackedUnder } from '../../workspace/git/provenance.js';
import { within } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import { historyFolder } from '../journal/files.js';
import type { ConversationInfo } from '../journal/types.js';
import { blank, type FindSpans, fingerprintOf, fingerprintSpans, spellingsOf } from './rules.js';

const MARKER_FORMAT = 1;
/** Not hidden files, such as the `._` companions that macOS makes on some disks. */
const MARKER_NAME = /^[^.].*\.json$/;

const markerSchema = () =>
  z.object({
    at: z.string(),
    salt: z.string(),
    texts: z.array(z.object({ length: z.number(), checksum: z.number(), digest: z.string() })),
    conversations: z.array(z.string()),
  });

type Marker = z.infer<ReturnType<typeof markerSchema>>;

/** What a workspace has been told to forget. */
export interface Forgotten {
  find: FindSpans;
  blank(text: string): string;
  /** The length of the longest forgotten text, in any spelling; 0 if there is none. */
  longest: number;
  /** Whether a file's bytes hold a forgotten text, in UTF-8 or as a Windows editor may save it. */
  isIn(read: () => Buffer | undefined): boolean;
  /** When this conversation, or the one that started it, was last forgotten. */
  forgottenAt(info: Pick<ConversationInfo, 'conversation' | 'parent'>): string | undefined;
}

// Loaded on use, since a workspace with no marker should not pay for it at every turn.
const crypto = (): typeof import('node:crypto') => process.getBuiltinModule('node:crypto');

const digestWith =
  (salt: string) =>
  (text: string): string =>
    crypto().createHmac('sha256', salt).update(text).digest('hex');

/** Beside the unfiled journals: private and ignored by git as they are, and not lost with `state/`. */
function markerFolder(workspace: Workspace): string {
  return path.join(historyFolder(workspace, undefined), 'forgotten');
}

export function saveMarker(
  workspace: Workspace,
  { text, conversations = [] }: { text?: string; conversations?: string[] },
  now: Date,
): void {
  const known = text === undefined ? [] : readForgotten(workspace).find(text);
  if (known.some(([start, end]) => end - start === text?.length)) return;
  const salt = crypto().randomBytes(16).toString('hex');
  const digestOf = digestWith(salt);
  const marker: Marker & { format: number } = {
    format: MARKER_FORMAT,
    at: now.toISOString(),
    salt,
    texts: text === undefined ? [] : spellingsOf(text).map((spelling) => fingerprintOf(spelling, digestOf)),
    conversations: conversations.map(digestOf),
  };
  const folder = markerFolder(workspace);
  makePrivateFolder(path.dirname(folder));
  makeFolder(folder, 0o700);
  replaceFile(path.join(folder, `${salt}.json`), prettyJson(marker), 0o600);
}

export function readForgotten(workspace: Workspace): Forgotten {
  const markers = readMarkers(workspace);
  const find: FindSpans = (text) =>
    markers.flatMap(({ texts, salt }) =>
      texts.flatMap((one) => fingerprintSpans(text, one, digestWith(salt))),
    );
  const longest = Math.max(0, ...markers.flatMap(({ texts }) => texts.map(({ length }) => length)));
  return {
    find,
    blank: (text) => blank(text, find(text)),
    longest,
    isIn(read) {
      const bytes = longest > 0 && read();
      if (!bytes) return false;
      return (
        find(bytes.toString()).length > 0 || (bytes.includes(0) && find(bytes.toString('utf16le')).length > 0)
      );
    },
    forgottenAt: ({ conversation, parent }) =>
      markers
        .filter(({ conversations, salt }) =>
          [conversation, parent].some((id) => id && conversations.includes(digestWith(salt)(id))),
        )
        .map(({ at }) => at)
        .sort()
        .at(-1),
  };
}

function readMarkers(workspace: Workspace): Marker[] {
  const folder = markerFolder(workspace);
  return listFolder(folder).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (!entry.isFile() || !MARKER_NAME.test(entry.name) || cameWithClone(workspace, file)) return [];
    const text = readText(file) ?? '';
    const stored = ignoringErrors(() => parseStored(text));
    refuseNewerFormat(file, stored?.format, MARKER_FORMAT);
    const { data: marker } = markerSchema().safeParse(stored);
    if (marker) return marker;
    // Passing over it would let the forgotten text be recorded again, with nobody told.
    throw new GuardError(
      'damaged',
      `${file} is damaged, so the guard cannot tell what must stay forgotten.`,
      {
        hints: ['Delete it, then run `session-guard history forget` again for what it covered.'],
      },
    );
  });
}

/** A repository must not be able to blank what is said in its clones. Git is asked only if the mode is not ours. */
function cameWithClone({ root }: Workspace, file: string): boolean {
  if (((lstatOf(file)?.mode ?? 0) & 0o077) === 0) return false;
  return Boolean(trackedUnder(root, within(root, file) ?? file)?.length);
}
