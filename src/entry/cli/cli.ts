import { asGuardError } from '../../lib/errors.js';
import type { CommandSpec } from './command.js';
import { forbidColour, printError } from './output.js';
import { runCommand } from './run.js';
import { currentIo, type Io } from './streams.js';

/** Shell prompts run these constantly, so with no flag but `--json` they skip loading commander. */
const QUICK = new Map<string | undefined, () => Promise<CommandSpec>>([
  ['status', async () => (await import('./commands/insight/status.js')).statusCommand],
  ['statusline', async () => (await import('./commands/insight/statusline.js')).statuslineCommand],
]);

/** Runs one command line, prints its result or its failure, and returns the exit code. */
export function runCli(argv: string[], io: Io): Promise<number> {
  const state = { io, exitCode: 0 };
  return currentIo.run(state, async () => {
    try {
      await dispatch(argv);
      return state.exitCode;
    } catch (thrown) {
      const error = asGuardError(thrown);
      const ours = argv.includes('--') ? argv.slice(0, argv.indexOf('--')) : argv;
      if (ours.includes('--no-color')) forbidColour();
      printError(error, ours.includes('--json'));
      return error.exitCode;
    }
  });
}

async function dispatch(argv: string[]): Promise<void> {
  const [name, ...rest] = argv;
  const quick = rest.every((word) => word === '--json') && QUICK.get(name);
  if (quick) return runCommand(await quick(), [], { json: rest.length > 0 });
  // What the scripts from `completion` call. The words are half typed, so the parser must not see them.
  if (name === '__complete') return (await import('./complete.js')).printCompletions(rest);
  return (await import('./program.js')).runProgram(argv);
}
