import * as pausing from '../../install/hooks-off.js';
import * as installing from '../../install/operations.js';
import { flag, guard, kind, options, texts } from './arguments.js';
import { operation } from './operation.js';

export type { InstallFinding } from '../../install/inspect.js';
export type { InitOptions, InitReport, UninstallOptions } from '../../install/operations.js';
export type { InstallChange, InstallReport } from '../../install/report.js';

const statusLine = kind('true, false or a function', (value) =>
  ['boolean', 'function'].includes(typeof value),
);

export const init = operation(installing.init, {
  guard,
  options: options({ user: flag, dryRun: flag, hosts: texts, replace: flag, statusLine }),
});
export const uninstall = operation(installing.uninstall, {
  guard,
  options: options({ user: flag, dryRun: flag }),
});
export const inspectInstall = operation(installing.inspectInstall, { guard });
export const pauseHooks = operation(pausing.pauseHooks, { guard, paused: flag });
