import { GuardError } from '../../../../lib/errors.js';
import { oneLine, plural } from '../../../../lib/text.js';
import { formatDuration } from '../../../../lib/time.js';
import type { Finding } from '../../../../repair/findings.js';
import type { KeepQuestion } from '../../../../repair/fix.js';
import type { Repair } from '../../../../repair/fix-plan.js';
import { doctorJson, fixJson } from '../../../../repair/results.js';
import type { Call, CommandSpec, Outcome } from '../../command.js';
import { paint, table } from '../../output.js';
import { askLine } from '../../prompt.js';
import { io } from '../../streams.js';

interface Options {
  fix?: boolean;
  keep?: string;
  dryRun?: boolean;
}

const line = (text: string): string => oneLine(text, 2000);

export const doctorCommand: CommandSpec<Options> = {
  name: 'doctor',
  summary: 'Name each problem in the workspace, with its cause and remedy',
  examples: [
    'session-guard doctor',
    'session-guard doctor --fix --dry-run',
    'session-guard doctor --fix --keep login-bug',
  ],
  options: [
    { flags: '--fix', description: 'keep one session active, end the rest, and write missing metadata' },
    { flags: '--keep <id>', description: 'with --fix, the session to keep active' },
    { flags: '--dry-run', description: 'with --fix, show the plan and change nothing' },
  ],
  toleratesBadConfig: true,
  async run(call) {
    const { fix, keep, dryRun } = call.options;
    if (fix) return runFix(call);
    if (keep !== undefined || dryRun)
      throw new GuardError('usage', `${dryRun ? '--dry-run' : '--keep'} needs --fix.`);
    const { doctor } = await import('../../../../repair/doctor.js');
    const problems = await doctor(call.guard);
    if (problems.length === 0) return { json: doctorJson(problems), text: 'No problems found.' };
    return {
      json: doctorJson(problems),
      text: [...describe(problems), `${plural(problems.length, 'problem')} found.`].join('\n'),
      exitCode: 1,
    };
  },
};

async function runFix({
  guard,
  options: { keep, dryRun = false, json },
  interactive,
}: Call<Options>): Promise<Outcome> {
  const { fix } = await import('../../../../repair/fix.js');
  const result = await fix(guard, {
    keep,
    dryRun,
    choose: interactive ? askWhichToKeep : undefined,
    onPlan: json ? undefined : printPlan,
  });
  const { repairs, remaining } = result;
  const verdict =
    repairs.length === 0 ? 'Nothing to fix.' : dryRun ? 'Dry run: nothing was changed.' : 'Done.';
  return {
    json: fixJson(result, dryRun),
    text: [verdict, ...(remaining.length > 0 ? ['', 'Left for you:', '', ...describe(remaining)] : [])].join(
      '\n',
    ),
    exitCode: remaining.some(({ severity }) => severity === 'fault') ? 1 : 0,
  };
}

function printPlan(repairs: Repair[]): void {
  if (repairs.length > 0)
    io().stdout.write(`Plan:\n${repairs.map(({ description }) => `  - ${line(description)}\n`).join('')}`);
}

/** Findings that share a code and a remedy go under one heading: a workspace may have dozens of a kind. */
function describe(findings: Finding[]): string[] {
  const groups = new Map<string, Finding[]>();
  for (const finding of findings) {
    const key = `${finding.code} ${finding.remedy}`;
    groups.set(key, [...(groups.get(key) ?? []), finding]);
  }
  return [...groups.values()].flatMap((group) => {
    const { code, severity, remedy } = group[0] as Finding;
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

/** The answer ends sessions, so there is no default: an empty line cancels. */
async function askWhichToKeep({ candidates, suggested }: KeepQuestion): Promise<string> {
  const rows = candidates.map(({ session, lastUsed }, index) => [
    `  ${index + 1}`,
    line(session.id),
    `used ${formatDuration(Date.now() - Date.parse(lastUsed))} ago`,
    session === suggested ? '(suggested)' : '',
  ]);
  io().stderr.write(
    `These sessions say they are active:\n${table(rows)}\nAll but one will be backed up and ended.\n`,
  );
  for (;;) {
    const answer = await askLine(`Keep which one? [1-${rows.length}, or Enter to cancel] `);
    if (/^(no?)?$/i.test(answer)) throw new GuardError('declined', 'Cancelled. Nothing was changed.');
    const named = candidates.filter(({ session }) => session.id.includes(answer));
    const chosen = candidates[Number(answer) - 1] ?? (named.length === 1 ? named[0] : undefined);
    if (chosen) return chosen.session.id;
  }
}
