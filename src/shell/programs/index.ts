import { BUILTINS } from './builtins.js';
import { COPIERS } from './copy.js';
import { EDITORS } from './editors.js';
import { FILE_TOOLS } from './files.js';
import { FILTERS } from './filters.js';
import { FIND } from './find.js';
import { GIT } from './git.js';
import { GUARD_LAUNCHERS } from './guard.js';
import { PRINTERS } from './printers.js';
import type { Program } from './program.js';
import { SHELLS } from './shells.js';
import { TERMINALS } from './terminals.js';
import { TRANSFERS } from './transfers.js';
import { WRAPPERS } from './wrappers.js';

const ACTING = [
  FILE_TOOLS,
  COPIERS,
  EDITORS,
  TRANSFERS,
  FIND,
  GIT,
  GUARD_LAUNCHERS,
  SHELLS,
  WRAPPERS,
  TERMINALS,
];
const READING = [BUILTINS, PRINTERS, FILTERS];

/** Every program that the analysis knows. */
export const PROGRAMS: readonly Program[] = [
  ...ACTING.flat(),
  ...READING.flat().map((program) => ({ ...program, readOnly: true })),
];

const BY_NAME = new Map(PROGRAMS.flatMap((program) => program.names.map((name) => [name, program])));

export function programNamed(name: string): Program | undefined {
  return BY_NAME.get(name.replace(/^python[\d.]+$/, 'python'));
}
