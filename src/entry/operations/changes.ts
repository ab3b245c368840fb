import type { Guard } from '../../agents/guard.js';
import { recordedPath } from '../../changes/given-paths.js';
import * as queries from '../../changes/queries.js';
import type { ForgottenFiles } from '../../changes/upkeep.js';
import * as undoing from '../../kept/operations.js';
import { GuardError } from '../../lib/errors.js';
import { named } from '../../lib/text.js';
import { trackedUnder } from '../../workspace/git/provenance.js';
import { askAboutObserved, blameText, changeBlocks, forgottenText, undoText } from '../cli/views/changes.js';
import { type Call, type Outcome, operation } from '../define.js';
import {
  agent,
  argument,
  callback,
  count,
  flag,
  moment,
  option,
  optional,
  paths,
  raw,
  session,
  since,
  text,
  textOrTexts,
  texts,
  turn,
} from '../fields.js';

/** Two weeks can hold a hundred thousand changes, which would flood a terminal or a model. */
const MAX_SHOWN = 500;

export const changes = operation(queries.changes, {
  name: 'changes',
  summary: 'List what each tool call changed, and whose call it was',
  config: 'lenient',
  examples: [
    'session-guard changes --since 2h',
    'session-guard changes --diff src/auth',
    'session-guard changes --forget notes/keys.txt',
  ],
  options: {
    paths,
    agent,
    turn,
    session,
    since,
    diff: option('--diff', 'show the lines that changed'),
    raw,
    last: optional(count),
  },
  fields: {
    forget: option('--forget', 'permanently drop every recorded version of these paths'),
    dryRun: option('--dry-run', 'with --forget: count, and drop nothing'),
    yes: option('-y, --yes', 'with --forget: do not ask'),
  },
  async run(call) {
    const { guard, input, terminal } = call;
    if (input.forget) return runForget(call);
    if (input.dryRun || input.yes)
      throw new GuardError('usage', `${input.dryRun ? '--dry-run' : '--yes'} needs --forget.`);
    if (terminal.json) return { json: { changes: queries.changes(guard, input) } };
    const last = input.since ? undefined : MAX_SHOWN + 1;
    const found = queries.changes(guard, { ...input, last });
    const isCut = found.length === last;
    await terminal.printAll(changeBlocks(isCut ? found.slice(1) : found, terminal.paint));
    if (isCut) return { text: `These are the latest ${MAX_SHOWN}. For earlier ones, add --since.` };
    return { text: found.length === 0 ? 'No recorded change matches.' : undefined };
  },
  tool: {
    name: 'changes',
    description:
      "Lists what each tool call did to the workspace's files, oldest first, with its agent and prompt.",
    exposes: ['paths', 'agent', 'turn', 'session', 'since', 'diff'],
    paged: 'changes',
    run: (guard, input) => ({ changes: queries.changes(guard, input) }),
  },
});

export const forgetChanges = operation(undoing.forgetChanges, {
  parameters: { paths: texts },
  options: { dryRun: optional(flag), yes: optional(flag), approve: callback },
});

export const blame = operation(queries.blame, {
  name: 'blame',
  summary: 'Show which agent wrote each line of a file, when, and on which prompt',
  config: 'lenient',
  examples: ['session-guard blame src/auth/token.ts', 'session-guard blame src/auth/token.ts -L 40,60'],
  parameters: { path: argument('<path>', text, { description: 'a file in the workspace' }) },
  options: { lines: option('-L, --lines <range>', 'only these lines, such as 40,60'), raw },
  print: (lines, { terminal }) => ({ json: { lines }, text: () => blameText(lines, terminal.paint) }),
  tool: {
    name: 'blame',
    description: 'Tells which agent wrote each line of a file, in which change, and on which prompt.',
    exposes: ['path'],
    paged: 'lines',
    run: (guard, { path }) => ({ lines: blameKnownFile(guard, path) }),
  },
});

export const undo = operation(undoing.undo, {
  name: 'undo',
  summary: "Take back a file's last change, a turn or an agent's work, and keep everyone else's",
  config: 'lenient',
  examples: [
    'session-guard undo src/auth/token.ts',
    'session-guard undo --change 3f9a1c',
    'session-guard undo --turn last',
    'session-guard undo --agent codex --dry-run',
  ],
  options: {
    paths,
    change: option('--change <change>', 'take back this change; part of its id is enough', textOrTexts),
    agent: option(
      '--agent <agent>',
      'take back all that this agent and its subagents left uncommitted',
      textOrTexts,
    ),
    turn: option(
      '--turn <turn>',
      'take back what this prompt led to: a part of its id, or last',
      textOrTexts,
    ),
    since: option('--since <when>', 'with --agent: only since a date, or a duration ago such as 2h', moment),
    dryRun: option('--dry-run', 'say what would happen, and change nothing'),
    yes: option(
      '-y, --yes',
      "with --agent or --turn: also take files that are only likely to be the agent's",
    ),
    approve: callback,
  },
  async run({ guard, input, prompt, terminal }) {
    const approve = askAboutObserved(prompt, 'Take them back too?');
    const result = await undoing.undo(guard, { ...input, approve });
    const { change, restored, conflicts, observed, shared, alsoUndone } = result;
    return {
      json: {
        change,
        restored,
        conflicts,
        ...((input.agent ?? input.turn) !== undefined && { observed, shared }),
        ...(alsoUndone.length > 0 && { alsoUndone }),
      },
      text: () => undoText(result, input, terminal.paint),
      exitCode: conflicts.length > 0 ? 1 : 0,
    };
  },
});

type ForgetInput = { paths?: string[]; dryRun?: boolean; yes?: boolean; [filter: string]: unknown };

async function runForget({ guard, input, prompt }: Call<ForgetInput>): Promise<Outcome> {
  const { paths = [], dryRun = false, yes } = input;
  const filter = ['agent', 'turn', 'session', 'since', 'diff'].find((key) => input[key] !== undefined);
  if (filter) throw new GuardError('usage', `--${filter} does not go with --forget.`);
  const approve =
    prompt &&
    ((found: ForgottenFiles) => {
      prompt.say(forgottenText('This drops', found));
      return prompt.confirm('No undo can bring them back. Drop them?');
    });
  const dropped = await undoing.forgetChanges(guard, paths, { dryRun, yes, approve });
  return { json: { ...dropped, dryRun }, text: forgottenText(dryRun ? 'Would drop' : 'Dropped', dropped) };
}

/** A client's rules on reading files do not cover the MCP server, so it must not be a way to read `.env` or `.git/`. */
function blameKnownFile(guard: Guard, path: string): queries.BlamedLine[] {
  const lines = queries.blame(guard, path);
  if (lines.length === 0 || lines.some(({ change }) => change)) return lines;
  const name = recordedPath(guard, path);
  if (trackedUnder(guard.workspace.checkout, name)?.includes(name)) return lines;
  throw new GuardError('not-found', `${named(path)} has no recorded line, and git does not track it.`);
}
