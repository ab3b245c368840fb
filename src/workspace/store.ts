import type { Workspace } from './workspace.js';

/** Something that the person may want to hear while an operation runs. The library itself never prints. */
export type Notice =
  | { kind: 'waiting' | 'recovered' | 'idle-closed' | 'stale-id' | 'warning'; message: string }
  /** It counts files, unless it names a `unit`. */
  | { kind: 'progress'; message: string; done: number; total: number; unit?: string };

export interface Store {
  workspace: Workspace;
  now(): Date;
  notify(notice: Notice): void;
}
