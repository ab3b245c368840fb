import * as committing from '../../changes/commit/commit.js';
import * as diffing from '../../changes/commit/diff.js';
import { explainConflict } from '../../changes/commit/draft.js';
import { askAboutObserved, colouredDiff } from '../cli/views/changes.js';
import { commitText, statText } from '../cli/views/commits.js';
import { operation } from '../define.js';
import { agent, callback, option, paths, textOrTexts, turn } from '../fields.js';

export const diff = operation(diffing.diff, {
  name: 'diff',
  config: 'lenient',
  summary: "Show an agent's or a turn's uncommitted work as one patch",
  examples: [
    'session-guard diff --stat',
    'session-guard diff --agent codex',
    'session-guard diff --turn last src/auth',
  ],
  options: { paths, agent, turn },
  fields: { stat: option('--stat', 'list the files, with their line counts and agents') },
  async run({ guard, input, terminal }) {
    const { files, patch, conflicts } = diffing.diffAsBytes(guard, input);
    const exitCode = conflicts.length > 0 ? 1 : 0;
    if (terminal.json)
      return { json: { files, patch: patch.toString(), ...(exitCode && { conflicts }) }, exitCode };
    for (const conflict of conflicts)
      guard.notify({ kind: 'warning', message: `Left out ${explainConflict(conflict)}.` });
    if (input.stat) return { text: files.length > 0 ? statText(files, terminal.paint) : undefined, exitCode };
    // A pipe gets the exact bytes, for `git apply`.
    if (terminal.io.isTerminal?.('stdout'))
      terminal.write(colouredDiff(patch.toString(), terminal.paint, ''));
    else await new Promise((resume) => terminal.io.stdout.write(patch, resume));
    return { exitCode };
  },
  tool: {
    name: 'diff',
    description:
      "Shows an agent's or a turn's uncommitted work as one net patch. If it is cut short, ask for fewer paths.",
    exposes: ['paths', 'agent', 'turn'],
    paged: 'files',
    run(guard, input) {
      const result = diffing.diffAsBytes(guard, input, true);
      return { ...result, patch: result.patch.toString() };
    },
  },
});

export const commit = operation(committing.commit, {
  name: 'commit',
  summary: "Commit only one agent's or one turn's lines, and leave everyone else's",
  examples: [
    'session-guard commit -m "Refresh expired tokens"',
    'session-guard commit --agent codex -m "Add rate limits"',
    'session-guard commit --turn last --dry-run',
  ],
  usageHint:
    "This is not git's commit, and needs no -a or `git add`: it takes all of an agent's own lines. Run: session-guard commit -m <message>",
  options: {
    paths,
    message: option('-m, --message <text>', 'a paragraph of the commit message', textOrTexts),
    agent,
    turn,
    dryRun: option('--dry-run', 'say what would be committed, and run no hook'),
    yes: option('-y, --yes', "also take files that are only likely to be the agent's"),
    approve: callback,
  },
  async run({ guard, input, prompt, terminal }) {
    const approve = askAboutObserved(prompt, 'Commit them too?');
    const result = await committing.commit(guard, { ...input, approve });
    return {
      json: result,
      text: () => commitText(result, Boolean(input.dryRun), terminal.paint),
      exitCode: result.conflicts.length === 0 && result.files.length > 0 ? 0 : 1,
    };
  },
});
