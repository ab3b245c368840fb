import path from 'node:path';
import { shortName } from '../../agents/identity.js';
import { describeClaim } from '../../claims/rules.js';
import { groupBy } from '../../lib/lists.js';
import {
  andMore,
  inlineList,
  named,
  oneLine,
  plural,
  powerShellWord,
  printable,
  quoted,
  quotedLines,
  shellQuote,
} from '../../lib/text.js';
import type { Objection, Stake, Threat } from './table.js';

const MAX_OWNERS = 8;
const MAX_FILES = 10;
const MAX_OWN_FILES = 40;
const MAX_LINES = 20;
const LINE_WIDTH = 200;

export interface Reader {
  /** The folder that the caller's commands run in. */
  cwd: string;
  /** The top of the checkout that holds `cwd`, if one does. */
  top?: string;
  /** Absent if they run in a POSIX shell. */
  dialect?: 'powershell';
  /** A file as people know it. */
  nameOf(file: string): string;
  /** All of a file's lines with secrets masked, since one line alone may not look like a secret. Undefined if that fails. */
  maskedLines(file: string): string[] | undefined;
  now: Date;
}

const HARM: Record<Threat['kind'], string> = {
  discard: "would discard another's work",
  hide: "would take another's work out of the working tree",
  drop: "would delete a stash that holds another's work",
  sweep: 'would sweep up the changes of an agent that is still working',
  commit: "would commit another agent's work",
  switch: 'would change the commit under an agent that is still working',
  uncommit: "would drop another agent's commits, which no other branch holds",
  overwrite: 'would drop lines that somebody else wrote and has not committed',
};

const UNNAMED_HARM = "is given files that the command does not spell out, so it could discard another's work";

/** What would happen, and to whose work. */
export function describeHarm(objection: Objection, reader: Reader): string {
  const { threat, hit, claimed, commits, bystanders } = objection;
  const owners = groups(hit, writerOf).map(([first, stakes]) => {
    const isSure = !(first.owner ?? first.agent) || stakes.some(({ certain }) => certain);
    const files = fileList(stakes.map(({ file }) => reader.nameOf(file)));
    const shown = threat.kind === 'overwrite' ? `\n${showLines(stakes, reader)}` : '';
    return `- ${writerOf(first)}${isSure ? '' : ', most likely,'} has uncommitted changes in ${files}${shown}`;
  });
  const claims = groups(claimed, ({ claim }) => claim.glob).map(
    ([{ claim }, covered]) =>
      `- ${describeClaim(claim, reader.now)} It covers ${fileList(covered.map(({ file }) => reader.nameOf(file)))}`,
  );
  const makers = groups(commits, ({ owner }) => owner.id).map(([{ owner }, made]) => {
    const ids = made.map(({ id }) => id.slice(0, 12));
    return `- ${agentName(owner)} made ${inlineList(ids, MAX_FILES)}`;
  });
  const working = bystanders.map((agent) => `- ${agentName(agent)} is in mid-turn in this checkout`);
  const items = [...owners, ...claims, ...makers, ...working];
  const more = andMore(items.length - MAX_OWNERS).map((line) => `- ${line}`);
  const harm = threat.unnamed ? UNNAMED_HARM : HARM[threat.kind];
  return [`${threat.action} ${harm}:`, ...items.slice(0, MAX_OWNERS), ...more].join('\n');
}

function writerOf({ owner, agent, candidates = [] }: Objection['hit'][number]): string {
  if (owner) return agentName(owner);
  if (agent) return `${agentName({ id: agent })} (no longer at work)`;
  return candidates.length > 0 ? 'the person or another agent' : 'the person';
}

/** What the caller can do in its place. */
export function describeWayOut({ threat, own, mixed, bystanders }: Objection, reader: Reader): string {
  if (threat.kind === 'overwrite') return 'Read the file again and keep those lines, or edit only your part.';
  if (threat.kind === 'uncommit') return 'To take back a commit of your own, use git revert.';
  const advice = threat.unnamed ? ['Name the files in the command.'] : [];
  if (threat.kind === 'commit' || threat.kind === 'sweep') {
    const where = threat.top === reader.top ? '' : ` in ${named(threat.top ?? '')}`;
    advice.push(
      `To commit only your own lines, with nothing to stage first, run${where}: session-guard commit -m <message>`,
    );
  }
  if (threat.kind === 'commit') return advice.join('\n');
  if (threat.kind === 'switch')
    advice.push(
      'Wait until that turn ends, or work on the other commit in a folder of its own: git worktree add',
    );
  if (bystanders.length > 0) return advice.join('\n');
  if (own.length > 0 && threat.limited)
    advice.push(`For your own files only, run: ${limitedCommand(threat, threat.limited, own, reader)}`);
  else if (own.length > 0) advice.push(`Your own files: ${fileList(own.map(reader.nameOf))}`);
  else if (mixed.length === 0) advice.push('None of the changes that it would touch are recorded as yours.');
  if (mixed.length > 0 && threat.kind !== 'switch') {
    const instead = threat.kind === 'sweep' ? '' : ' (to take back only your part, edit it)';
    advice.push(`Not yours alone${instead}: ${fileList(mixed.map(reader.nameOf))}`);
  }
  return advice.join('\n');
}

function limitedCommand(
  { top }: Threat,
  [program = '', ...args]: string[],
  own: string[],
  reader: Reader,
): string {
  const elsewhere = top !== undefined && top !== reader.top;
  // A line break in a name would let the name pass for a line of the guard's.
  const files = own
    .map((file) => path.relative(elsewhere ? top : reader.cwd, file).replaceAll(path.sep, '/'))
    .filter((name) => printable(name) === name && !name.includes('\n'))
    .slice(0, MAX_OWN_FILES);
  const literal = top && files.some((name) => /^:|[*?[\\]/.test(name)) ? ['--literal-pathspecs'] : [];
  const words = [program, ...(elsewhere ? ['-C', top] : []), ...literal, ...args, '--', ...files];
  const quote = reader.dialect ? powerShellWord : shellQuote;
  const command = words.map((word) => (/^--\w+=\w+$/.test(word) ? word : quote(word))).join(' ');
  const left = own.length - files.length;
  return left > 0
    ? `${command}\nThat leaves out ${plural(left, 'file')} of yours. See: session-guard changes`
    : command;
}

function showLines(stakes: Stake[], { maskedLines }: Reader): string {
  const masked = maskedLines(stakes[0]?.file ?? '');
  const lines = stakes.flatMap((stake) => stake.lines.map(({ line }) => line)).sort((a, b) => a - b);
  if (!masked) return plural(lines.length, 'line');
  const shown = lines.slice(0, MAX_LINES);
  const cut = shown.map((line) => oneLine(`${line}: ${masked[line - 1] ?? ''}`, LINE_WIDTH));
  const more = lines.length > shown.length ? `\nand ${plural(lines.length - shown.length, 'more line')}` : '';
  return quotedLines(cut.join('\n')) + more;
}

export function agentName({ id, label }: { id: string; label?: string }): string {
  return named(oneLine(shortName(id))) + (label ? ` (${quoted(label, 40)})` : '');
}

export function fileList(names: string[]): string {
  return inlineList([...new Set(names)].sort(), MAX_FILES, named);
}

/** Items with the same key, each group behind its first member. */
export function groups<T>(items: T[], keyOf: (item: T) => string): [first: T, all: T[]][] {
  return Array.from(groupBy(items, keyOf).values(), (group) => [group[0], group]);
}
