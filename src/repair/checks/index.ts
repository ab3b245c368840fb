import type { Check } from '../findings.js';
import { backupFindings } from './backups.js';
import { changeFindings } from './changes.js';
import { clientFindings } from './clients.js';
import { cloneFindings } from './clone.js';
import { configFindings } from './config.js';
import { eventFindings } from './events.js';
import { gitFindings } from './git.js';
import { historyFindings, markerFindings } from './history.js';
import { hookFindings } from './hooks.js';
import { intentFindings } from './intent.js';
import { layoutFindings } from './layout.js';
import { sessionFindings } from './sessions.js';
import { sinkFindings } from './sinks.js';

/** What `doctor` runs, in the order of its report. A check that throws is reported as `<name>-unchecked`. */
export const CHECKS: Record<string, Check> = {
  clone: cloneFindings,
  layout: layoutFindings,
  config: configFindings,
  intent: intentFindings,
  sessions: sessionFindings,
  events: eventFindings,
  history: historyFindings,
  markers: markerFindings,
  sinks: sinkFindings,
  changes: changeFindings,
  hooks: hookFindings,
  clients: clientFindings,
  git: gitFindings,
  backups: backupFindings,
};
