import { oneLine, plural, printable, shellQuote } from '../../../lib/text.js';
import type { Finding } from '../../../repair/findings.js';
import type { Repair } from '../../../repair/fix-plan.js';
import type { Restoration } from '../../../repair/restore.js';
import type { Paint } from '../terminal.js';
import { shortList } from './layout.js';

const MOST_LISTED = 20;

const line = (text: string): string => oneLine(text, 2000);

export function planText(repairs: Repair[]): string {
  const steps = repairs.map(({ description }) => `  - ${line(description)}\n`);
  return steps.length > 0 ? `Plan:\n${steps.join('')}` : '';
}

/** Findings that share a code and a remedy go under one heading: a workspace may have dozens of a kind. */
export function findingLines(findings: Finding[], paint: Paint): string[] {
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

export function restorationText(restoration: Restoration): string {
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
  return shortList(names, MOST_LISTED, ' (--json lists them all)');
}
