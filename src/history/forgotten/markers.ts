// A marker keeps what was forgotten from being recorded again. It holds salted hashes, never the text or the id.
import path from 'node:path';
import { isObject, prettyJson } from '../../lib/json.js';
import { refuseNewerFormat } from '../../lib/stored-json.js';
import {
  listFolder,
  lstatOf,
  makeFolder,
  makePrivateFolder,
  readNote,
  replaceFile,
} from '../../workspace/files.js';
import { within } from '../../workspace/paths.js';
import { trackedUnder } from '../../workspace/provenance.js';
import type { Workspace } from '../../workspace/workspace.js';
import { historyFolder } from '../journal/files.js';
import type { ConversationInfo } from '../journal/types.js';
import {
  blank,
  type FindSpans,
  type Fingerprint,
  fingerprintOf,
  fingerprintSpans,
  spellingsOf,
} from './rules.js';

const MARKER_FORMAT = 1;

interface Marker {
  format: number;
  at: string;
  salt: string;
  texts: Fingerprint[];
  conversations: string[];
}

/** What a workspace has been told to forget. */
export interface Forgotten {
  find: FindSpans;
  blank(text: string): string;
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
  if (
    text !== undefined &&
    readForgotten(workspace)
      .find(text)
      .some(([start, end]) => end - start === text.length)
  )
    return;
  const salt = crypto().randomBytes(16).toString('hex');
  const digestOf = digestWith(salt);
  const marker: Marker = {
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
  return {
    find,
    blank: (text) => blank(text, find(text)),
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
    if (!entry.isFile() || !entry.name.endsWith('.json') || cameWithClone(workspace, file)) return [];
    const marker = readNote<Partial<Marker>>(file);
    refuseNewerFormat(file, marker?.format, MARKER_FORMAT);
    return isMarker(marker) ? marker : [];
  });
}

/** A repository must not be able to blank what is said in its clones. Git is asked only if the mode is not ours. */
function cameWithClone({ root }: Workspace, file: string): boolean {
  if (((lstatOf(file)?.mode ?? 0) & 0o077) === 0) return false;
  return Boolean(trackedUnder(root, within(root, file) ?? file)?.length);
}

function isMarker(marker: Partial<Marker> | undefined): marker is Marker {
  const { at, salt, texts, conversations } = marker ?? {};
  const hasLists = Array.isArray(texts) && texts.every(isObject) && Array.isArray(conversations);
  return typeof at === 'string' && typeof salt === 'string' && hasLists;
}
