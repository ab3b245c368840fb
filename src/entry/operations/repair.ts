import path from 'node:path';
import { GuardError } from '../../lib/errors.js';
import { groupBy } from '../../lib/lists.js';
import { oneLine, plural, printable, shellQuote } from '../../lib/text.js';
import { formatDuration } from '../../lib/time.js';
import { archive as archiveSessions } from '../../lifecycle/archive.js';
import { doctor as diagnose } from '../../repair/doctor.js';
import type { Finding } from '../../repair/findings.js';
import { type FixOptions, type KeepQuestion, fix as repair } from '../../repair/fix.js';
import type { Repair } from '../../repair/fix-plan.js';
import { type MergeQuestion, merge as mergeSession } from '../../repair/merge.js';
import { type Restoration, restore as restoreSession } from '../../repair/restore.js';
import { declinedError } from '../../sessions/refusals.js';
import { saysActive, sessionJson } from '../../sessions/session.js';
import type { Prompt } from '../cli/prompt.js';
import type { Paint } from '../cli/terminal.js';
import { shortList, table } from '../cli/views/layout.js';
import { type Call, type Outcome, operation } from '../define.js';
import { argument, callback, option, text, texts } from '../fields.js';

const MAX_LISTED = 20;

const dryRun = option('--dry-run', 'list what would move, and move nothing');
const fixOptions = {
  keep: option('--keep <id>', 'with --fix, the session to keep active'),
  dryRun: option('--dry-run', 'with --fix, show the plan and change nothing'),
};

export const doctor = operation(diagnose, {
  name: 'doctor',
  summary: 'Name each problem in the workspace, with its cause and remedy',
  examples: [
    'session-guard doctor',
    'session-guard doctor --fix --dry-run',
    'session-guard doctor --fix --keep login-bug',
  ],
  fields: {
    fix: option('--fix', 'keep one session active, end the rest, and write missing metadata'),
    ...fixOptions,
  },
  config: 'unchecked',
  async run(call) {
    const { guard, input, terminal } = call;
    if (input.fix) return runFix(call);
    if (input.keep !== undefined || input.dryRun)
      throw new GuardError('usage', `${input.dryRun ? '--dry-run' : '--keep'} needs --fix.`);
    const problems = await diagnose(guard);
    if (problems.length === 0) return { json: { problems }, text: 'No problems found.' };
    const lines = [...findingLines(problems, terminal.paint), `${plural(problems.length, 'problem')} found.`];
    return { json: { problems }, text: lines.join('\n'), exitCode: 1 };
  },
});

export const fix = operation(repair, { options: { ...fixOptions, choose: callback, onPlan: callback } });

export const merge = operation(mergeSession, {
  name: 'merge',
  summary: "Move a duplicate session's files into the active one, keeping both files on a clash",
  examples: ['session-guard merge --dry-run 164332', 'session-guard merge 164332'],
  parameters: { id: argument('<id>', text) },
  options: { dryRun, approve: callback },
  async run({ guard, input: { id, dryRun = false }, prompt }) {
    const approve = prompt && ((question: MergeQuestion) => askToMerge(prompt, question));
    const { merged, into, moves, backup = null } = await mergeSession(guard, id, { dryRun, approve });
    const inside = (file: string): string => oneLine(path.relative(guard.workspace.sessions, file), 500);
    const lines = [
      ...(backup ? [`Completed ${merged} (backup: ${backup})`] : []),
      `${dryRun ? 'Would merge' : 'Merged'} ${plural(moves.length, 'file')} of ${merged} into ${into.id}`,
      ...moves.map(({ from, to }) => `  ${inside(from)} -> ${inside(to)}`),
    ];
    return {
      json: { merged, into: sessionJson(into), moves, backup, dryRun },
      text: printable(lines.join('\n')),
    };
  },
});

export const restore = operation(restoreSession, {
  name: 'restore',
  summary: 'Rebuild a deleted session from its backup, without overwriting a file',
  examples: [
    'session-guard restore login-bug',
    'session-guard restore .swarm/backups/session-20250301-091500-login-bug.json',
  ],
  parameters: { backupOrId: argument('<backup-or-id>', text) },
  options: { copies: option('--copies', "put the backup's version beside each file that differs from it") },
  print(restoration) {
    const { session, missing, differing, copies } = restoration;
    return {
      json: { ...restoration, session: sessionJson(session) },
      text: restorationText(restoration),
      exitCode: missing.length > 0 || differing.length > copies.length ? 1 : 0,
    };
  },
});

export const archive = operation(archiveSessions, {
  name: 'archive',
  summary: 'Move finished sessions to sessions/.archive/',
  examples: ['session-guard archive --dry-run  # every finished session', 'session-guard archive login-bug'],
  options: { ids: argument('[id...]', texts), dryRun },
  print(sessions, { input: { dryRun = false } }) {
    const lines = sessions.map(({ id }) => `${dryRun ? 'Would archive' : 'Archived'} ${oneLine(id, 255)}`);
    return {
      json: { archived: sessions.map(sessionJson), dryRun },
      text: lines.join('\n') || 'Nothing to archive.',
    };
  },
});

async function runFix(call: Call<FixOptions>): Promise<Outcome> {
  const { guard, input, prompt, terminal } = call;
  const { keep, dryRun = false } = input;
  const { repairs, kept, remaining } = await repair(guard, {
    keep,
    dryRun,
    choose: prompt && ((question) => askWhichToKeep(prompt, question)),
    onPlan: terminal.json ? undefined : (plan) => terminal.write(planText(plan)),
  });
  const verdict =
    repairs.length === 0 ? 'Nothing to fix.' : dryRun ? 'Dry run: nothing was changed.' : 'Done.';
  const left =
    remaining.length > 0 ? ['', 'Left for you:', '', ...findingLines(remaining, terminal.paint)] : [];
  return {
    json: { repairs, kept: kept?.id ?? null, dryRun, problems: remaining },
    text: [verdict, ...left].join('\n'),
    exitCode: remaining.some(({ severity }) => severity === 'fault') ? 1 : 0,
  };
}

/** The answer ends sessions, so there is no default: an empty line cancels. */
async function askWhichToKeep(prompt: Prompt, { candidates, suggested }: KeepQuestion): Promise<string> {
  const rows = candidates.map(({ session, lastUsed }, index) => [
    `  ${index + 1}`,
    oneLine(session.id, 255),
    `used ${formatDuration(Date.now() - Date.parse(lastUsed))} ago`,
    session === suggested ? '(suggested)' : '',
  ]);
  prompt.say(`These sessions say they are active:\n${table(rows)}\nAll but one will be backed up and ended.`);
  for (;;) {
    const answer = await prompt.line(`Keep which one? [1-${rows.length}, or Enter to cancel] `);
    if (/^(no?)?$/i.test(answer)) throw declinedError();
    const matches = candidates.filter(({ session }) => session.id.includes(answer));
    const chosen = candidates[Number(answer) - 1] ?? (matches.length === 1 ? matches[0] : undefined);
    if (chosen) return chosen.session.id;
  }
}

/** Asks first, because a partial id may match the wrong session and a merge cannot be undone. */
function askToMerge(prompt: Prompt, { source, into, moves }: MergeQuestion): Promise<boolean> {
  const state = source.archived ? 'archived' : saysActive(source) ? 'active' : source.status;
  prompt.say(
    `${oneLine(source.id, 255)} (${state}) will be gone, and its ${plural(moves.length, 'file')} will move into ${oneLine(into.id, 255)}.`,
  );
  return prompt.confirm('Merge it?');
}

const line = (text: string): string => oneLine(text, 2000);

function planText(repairs: Repair[]): string {
  const steps = repairs.map(({ description }) => `  - ${line(description)}\n`);
  return steps.length > 0 ? `Plan:\n${steps.join('')}` : '';
}

/** Findings that share a code and a remedy go under one heading: a workspace may have dozens of a kind. */
function findingLines(findings: Finding[], paint: Paint): string[] {
  const groups = groupBy(findings, ({ code, remedy }) => `${code} ${remedy}`);
  return [...groups.values()].flatMap((group) => {
    const { code, severity, remedy } = group[0];
    const causes = group.flatMap(({ message, sessions }) => [
      `  ${line(message)}`,
      ...(sessions.length > 1 ? sessions.map((id) => `    ${line(id)}`) : []),
    ]);
    return [
      `${paint(severity === 'fault' ? 'red' : 'yellow', code)} (${severity})`,
      ...causes,
      `  Remedy: ${line(remedy)}`,
      '',
    ];
  });
}

function restorationText(restoration: Restoration): string {
  const { session, backup, hasContents, restored, kept, missing } = restoration;
  const lines = [
    restored.length > 0
      ? `Restored ${plural(restored.length, 'file')} of ${session.id} from ${backup}`
      : `Nothing of ${session.id} was restored from ${backup}`,
  ];
  if (kept.length > 0) lines.push(`Left ${plural(kept.length, 'existing file')} untouched.`);
  lines.push(...describeDifferences(restoration));
  if (!hasContents) lines.push('This older backup has no file contents: only a summary, metadata and names.');
  const why = hasContents ? ", being links in place of the guard's own files" : '';
  if (missing.length > 0) lines.push(`Not restored${why}:`, listed(missing));
  return printable(lines.join('\n'));
}

function describeDifferences({ backup, differing, copies }: Restoration): string[] {
  if (differing.length === 0) return [];
  const fact = `${plural(differing.length, 'file')} ${differing.length === 1 ? 'differs' : 'differ'} from the backup`;
  if (copies.length > 0)
    return [`${fact}. The backup's version is in:`, listed(copies.map(({ path }) => path))];
  const offer = `To get the backup's version beside each: session-guard restore --copies ${shellQuote(backup)}`;
  return [`${fact}:`, listed(differing), offer];
}

function listed(names: string[]): string {
  return shortList(names, MAX_LISTED, ' (--json lists them all)');
}
