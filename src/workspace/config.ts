import type { SinkConfig } from './config/sinks.js';
import type { ArtifactKind } from './layout.js';

export interface Route {
  glob: string;
  kind?: ArtifactKind;
}

export interface Config {
  /** Milliseconds; infinite when the timeout is off. */
  idleTimeout: number;
  routing: 'default' | 'strict';
  keep: string[];
  /** Undefined leaves the default routes in force. */
  routes?: Route[];
  worktrees: 'shared' | 'separate';
  history: boolean;
  /** `short` leaves out where the work stands, and with it every conversation's words. */
  briefing?: 'full' | 'short';
  /** Whether calls that would hit another agent's uncommitted work are refused. */
  protect: boolean;
  /** False turns the record of changes off. `keepFor` is in milliseconds, and a limit left out has its default. */
  changes?: false | { keepFor?: number; mostBytes?: number };
  sinks: SinkConfig[];
}

export const DEFAULT_CONFIG: Config = {
  idleTimeout: 24 * 3_600_000,
  routing: 'default',
  keep: [],
  worktrees: 'shared',
  history: true,
  protect: true,
  sinks: [],
};
