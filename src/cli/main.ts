import fs from 'node:fs';
import path from 'node:path';
import { CommanderError } from 'commander';
import { asGuardError, errnoOf } from '../core/errors.js';
import { packageRoot } from '../store/package-root.js';
import { COMMANDS } from './commands/index.js';
import { printError } from './output.js';
import { buildProgram, usageError } from './program.js';

export async function main(argv: string[]): Promise<void> {
  // A closed pipe, as under `| head`, ends quietly.
  process.stdout.on('error', (error) => {
    if (errnoOf(error) !== 'EPIPE') printError(asGuardError(error), false);
    process.exit(errnoOf(error) === 'EPIPE' ? 0 : asGuardError(error).exitCode);
  });
  const { version } = JSON.parse(fs.readFileSync(path.join(packageRoot(), 'package.json'), 'utf8'));
  try {
    await buildProgram(COMMANDS, version).parseAsync(argv, { from: 'user' });
  } catch (thrown) {
    if (thrown instanceof CommanderError && thrown.exitCode === 0) return;
    const noCommand = thrown instanceof CommanderError && thrown.code === 'commander.help';
    const error =
      thrown instanceof CommanderError
        ? usageError(noCommand ? 'Give a command.' : thrown.message)
        : asGuardError(thrown);
    const ours = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
    printError(error, ours.includes('--json'));
    process.exitCode = error.exitCode;
  }
}
