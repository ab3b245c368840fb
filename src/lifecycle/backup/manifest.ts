import * as z from 'zod/mini';
import type { JsonObject } from '../../lib/json.js';

export const BACKUP_FORMAT = 1;

export const backedUpFileSchema = z.object({
  /** Relative to the session's folder. In the archive it is under a folder named for the session. */
  path: z.string(),
  type: z.enum(['file', 'symlink']),
  size: z.number(),
  /** Of the contents, or of a link's target text. */
  sha256: z.string(),
});

export type BackedUpFile = z.infer<typeof backedUpFileSchema>;

/** `.swarm/backups/session-….json`. The contents are in the `.tar` of the same name. */
export interface Manifest {
  format: number;
  sessionId: string;
  timestamp: string;
  summary: string;
  /** As it is once the session has ended, so that restoring it never brings back `active`. */
  metadata: JsonObject;
  /** Paths under `artifacts/`. */
  artifacts: string[];
  /** A path that changed during closeout is in the archive twice. The hash here says which copy counts. */
  files: BackedUpFile[];
  /** FIFOs, sockets and devices, which have no contents to keep. */
  skipped: string[];
}

export function archiveOf(manifestFile: string): string {
  return manifestFile.replace(/\.json$/, '.tar');
}
