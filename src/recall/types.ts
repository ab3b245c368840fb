import type { Role } from '../history/journal/types.js';

export type HitKind = 'message' | 'summary' | 'note';

export interface RecallHit {
  kind: HitKind;
  /** Null for unfiled turns and the Captain's Log. */
  session: string | null;
  /** This, `agent` and `role` are null for a summary or a note. */
  conversation: string | null;
  agent: string | null;
  role: Role | null;
  /** When it was said, or when the file last changed. */
  at: string;
  /** The summary or note, relative to the workspace; null for a message. */
  path: string | null;
  /** Masked, on one printable line. */
  excerpt: string;
}

export interface RecallResult {
  hits: RecallHit[];
}
