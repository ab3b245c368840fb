import * as installing from '../guard/install.js';
import * as pausing from '../guard/pause.js';
import { operation } from './operation.js';

export type { InitOptions, InitReport, UninstallOptions } from '../guard/install.js';
export type { InstallFinding } from '../install/inspect.js';
export type { InstallChange, InstallReport } from '../install/report.js';

export const init = operation(installing.init);
export const uninstall = operation(installing.uninstall);
export const inspectInstall = operation(installing.inspectInstall);
export const pauseHooks = operation(pausing.pauseHooks);
