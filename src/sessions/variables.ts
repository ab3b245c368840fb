import path from 'node:path';
import { ARTIFACTS_FOLDER } from '../workspace/layout.js';
import type { Workspace } from '../workspace/workspace.js';
import type { Session } from './session.js';

export interface SessionEnvironment extends Record<string, string> {
  ACTIVE_SESSION_ID: string;
  SESSION_ARTIFACTS_DIR: string;
  SESSION_GUARD_ROOT: string;
}

export function variablesFor(workspace: Workspace, session: Session): SessionEnvironment {
  return {
    ACTIVE_SESSION_ID: session.id,
    SESSION_ARTIFACTS_DIR: path.join(session.path, ARTIFACTS_FOLDER),
    SESSION_GUARD_ROOT: workspace.root,
  };
}
