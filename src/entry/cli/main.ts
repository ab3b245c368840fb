import { asGuardError, errnoOf } from '../../lib/errors.js';
import type { CommandSpec } from './command.js';
import { forbidColour, printError } from './output.js';
import { runCommand } from './run.js';
import { errorStream, writeDirectly } from './streams.js';

/**
 * Shell prompts run these constantly, so
 * with no flag but `--json` they skip loading commander and the other commands.
 */
const QUICK = new Map<string | undefined, () => Promise<CommandSpec>>([
  ['status', async () => (await import('./commands/insight/status.js')).statusCommand],
  ['statusline', async () => (await import('./commands/insight/statusline.js')).statuslineCommand],
]);

export async function main(argv: string[]): Promise<void> {
  try {
    await dispatch(argv);
  } catch (thrown) {
    const error = asGuardError(thrown);
    const ours = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
    if (ours.includes('--no-color')) forbidColour();
    process.exitCode = error.exitCode;
    printError(error, ours.includes('--json'));
  }
}

async function dispatch(argv: string[]): Promise<void> {
  const [name, ...rest] = argv;
  const quick = rest.every((word) => word === '--json') && QUICK.get(name);
  if (quick) return runCommand(await quick(), [], { json: rest.length > 0 }, writeDirectly);
  watchStreams();
  // What the scripts from `completion` call. The words are half typed, so the parser must not see them.
  if (name === '__complete') return (await import('./complete.js')).printCompletions(rest);
  return (await import('./program.js')).runProgram(argv);
}

function watchStreams(): void {
  // A closed pipe, as under `| head`, ends quietly.
  process.stdout.on('error', (error) => {
    if (errnoOf(error) === 'EPIPE') process.exit();
    printError(asGuardError(error), false);
    process.exit(asGuardError(error).exitCode);
  });
  // Ignore failures of stderr, to which commander and the prompts write directly.
  errorStream();
}
