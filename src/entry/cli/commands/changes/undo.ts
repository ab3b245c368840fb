import type { UndoOptions, UndoResult } from '../../../../changes/operations.js';
import { undoJson } from '../../../../changes/results.js';
import { whyLeft } from '../../../../changes/rules/conflict.js';
import { named, plural } from '../../../../lib/text.js';
import type { CommandSpec } from '../../command.js';
import { paint } from '../../output.js';
import { confirm } from '../../prompt.js';
import { io } from '../../streams.js';

export const undoCommand: CommandSpec<Omit<UndoOptions, 'paths' | 'approve'>> = {
  name: 'undo',
  args: '[path...]',
  summary: "Take back a file's last change, one change or an agent's work, and keep everyone else's",
  examples: [
    'session-guard undo src/auth/token.ts',
    'session-guard undo --change 3f9a1c',
    'session-guard undo --agent codex --dry-run',
  ],
  options: [
    { flags: '--change <change>', description: 'take back this change; part of its id is enough' },
    {
      flags: '--agent <agent>',
      description: 'take back all that this agent and its subagents left uncommitted',
    },
    { flags: '--dry-run', description: 'say what would happen, and change nothing' },
    {
      flags: '-y, --yes',
      description: "with --agent: also take files that are only likely to be the agent's",
    },
  ],
  async run({ guard, args, options, interactive }) {
    const { undo } = await import('../../../../changes/operations.js');
    const result = await undo(guard, {
      ...options,
      paths: args,
      approve: interactive ? askAboutObserved : undefined,
    });
    return {
      json: undoJson(result, options),
      text: () => undoText(result, options),
      exitCode: result.conflicts.length > 0 ? 1 : 0,
    };
  },
};

function askAboutObserved(paths: string[]): Promise<boolean> {
  const list = paths.map((path) => `  ${named(path)}\n`).join('');
  io().stderr.write(`These changed while that agent's command ran, but may be your own saves:\n${list}`);
  return confirm('Take them back too?');
}

const DID = { added: 'brought back', modified: 'restored', deleted: 'deleted' } as const;
const WOULD = { added: 'bring back', modified: 'restore', deleted: 'delete' } as const;

function undoText(
  { change, files, undone, conflicts, observed, shared }: UndoResult,
  { dryRun, agent }: UndoOptions,
): string {
  const likely = new Set(observed);
  const which = undone.length === 1 ? `change ${undone[0]}` : plural(undone.length, 'change');
  const isExplained = conflicts.length > 0 || shared.length > 0;
  const why =
    agent === undefined ? 'none of that change is left' : 'no uncommitted work of that agent was found';
  return [
    files.length > 0
      ? `${dryRun ? 'Would take' : 'Took'} back ${which}, in ${plural(files.length, 'file')}:`
      : `Nothing ${dryRun ? 'would be' : 'was'} undone${isExplained ? '' : `: ${why}`}.`,
    ...files.map(
      ({ kind, path }) =>
        `  ${paint('green', (dryRun ? WOULD : DID)[kind].padEnd(12))} ${named(path)}${likely.has(path) ? " (likely the agent's)" : ''}`,
    ),
    ...conflicts.map(
      (conflict) =>
        `  ${paint('red', (dryRun ? 'leave' : 'left').padEnd(12))} ${named(conflict.path)}: ${whyLeft(conflict)}`,
    ),
    ...shared.map(
      (id) =>
        `Change ${id} is left, since several agents' commands were running. To take it back: session-guard undo --change ${id}`,
    ),
    ...(change ? [`To reverse this: session-guard undo --change ${change}`] : []),
  ].join('\n');
}
