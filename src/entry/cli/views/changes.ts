import { shortName } from '../../../agents/identity.js';
import type { UndoOptions, UndoResult } from '../../../changes/operations.js';
import type { BlamedLine, ListedChange } from '../../../changes/queries.js';
import { whyLeft } from '../../../changes/rules/conflict.js';
import type { ForgottenFiles } from '../../../changes/upkeep.js';
import { commandWord, named, plural, printable, quoted } from '../../../lib/text.js';
import type { Prompt } from '../prompt.js';
import type { Paint } from '../terminal.js';
import { localTime, table } from './layout.js';

/** Each turn's changes are together, at the place of its last one, so the latest turn is at the bottom. */
export function* changeBlocks(changes: ListedChange[], paint: Paint): Generator<string> {
  const turns = new Map<string | ListedChange, ListedChange[]>();
  for (const change of changes) {
    const key = change.turn ?? change;
    const turn = turns.get(key) ?? [];
    turn.push(change);
    turns.delete(key);
    turns.set(key, turn);
  }
  let separator = '';
  for (const [key, turn] of turns) {
    yield separator + (typeof key === 'string' ? `${paint('bold', `turn ${named(key)}`)}\n` : '');
    separator = '\n';
    for (const [index, change] of turn.entries()) {
      const { id, at, tool, prompt, worktree, byGit, files } = change;
      const how = [tool && named(tool), byGit && 'brought by git', worktree && `in ${named(worktree)}`];
      yield `${[paint('yellow', named(id)), localTime(at), paint('bold', authorOf(change)), ...how].filter(Boolean).join('  ')}\n`;
      if (prompt && prompt !== turn[index - 1]?.prompt)
        yield `  ${paint('dim', `asked: ${quoted(prompt, 100)}`)}\n`;
      for (const { kind, path, diff = '' } of files)
        yield `  ${kind.padEnd(8)} ${named(path)}\n${colouredDiff(diff, paint)}`;
    }
  }
}

function authorOf({ agent, certainty, candidates, tool }: ListedChange): string {
  if (agent) return named(shortName(agent)) + (certainty === 'observed' ? ' (likely)' : '');
  if (certainty === 'shared') return `one of ${candidates.map((id) => named(shortName(id))).join(', ')}`;
  return tool ? 'a person or script' : 'outside any call';
}

const COLOURS = { '+': 'green', '-': 'red', '@': 'cyan', ' ': undefined } as const;

export function colouredDiff(diff: string, paint: Paint, indent = '    '): string {
  return diff.replace(/([^\n]*)\n/g, (_, raw: string) => {
    const [line, mark] = [printable(raw.replace(/\r$/, '')), raw.charAt(0)];
    const colour = mark in COLOURS ? COLOURS[mark as keyof typeof COLOURS] : 'dim';
    return `${indent}${colour ? paint(colour, line) : line}\n`;
  });
}

export function forgottenText(verb: string, { paths, changes, versions, alsoIn }: ForgottenFiles): string {
  const list = (names: string[]): string[] => names.map((name) => `  ${named(name)}`);
  return [
    `${verb} ${plural(versions, 'recorded version')}, from ${plural(changes, 'change')}, of:`,
    ...list(paths),
    ...(alsoIn.length > 0 ? ['The same bytes stay recorded for:', ...list(alsoIn)] : []),
    "The files themselves and git's history are not touched. Ignore a file to keep its next version out too.",
  ].join('\n');
}

/** Prompts are too long to print beside each line, so they are listed at the end, by change. */
export function blameText(lines: BlamedLine[], paint: Paint): string {
  const width = String(lines.at(-1)?.line).length;
  const rows = lines.map((line) => [
    line.change ? named(line.change) : '-',
    writerOf(line),
    line.at ? localTime(line.at).slice(0, -3) : '',
    `${paint('dim', String(line.line).padStart(width))}  ${printable(line.text)}`,
  ]);
  const prompts = new Map(
    lines.flatMap(({ change, prompt }) => (change && prompt ? [[change, prompt] as const] : [])),
  );
  const asked = [...prompts].map(
    ([change, prompt]) => `${paint('yellow', named(change))}  asked: ${quoted(prompt, 100)}`,
  );
  return [table(rows), ...(asked.length > 0 ? ['', ...asked] : [])].join('\n');
}

function writerOf({ agent, certainty }: BlamedLine): string {
  if (!agent) return certainty ?? '';
  return named(shortName(agent)) + (certainty === 'observed' ? ' (likely)' : '');
}

export function askAboutObserved(prompt: Prompt | undefined, question: string): UndoOptions['approve'] {
  if (!prompt) return undefined;
  return (files) => {
    prompt.say("These changed while that agent's command ran, but may be your own saves:");
    for (const file of files) prompt.say(`  ${named(file)}`);
    return prompt.confirm(question);
  };
}

const DID = { added: 'brought back', modified: 'restored', deleted: 'deleted' } as const;
const WOULD = { added: 'bring back', modified: 'restore', deleted: 'delete' } as const;

export function undoText(
  { change, files, undone, conflicts, observed, shared, alsoUndone }: UndoResult,
  { dryRun, agent, turn }: UndoOptions,
  paint: Paint,
): string {
  const likely = new Set(observed);
  const which = undone.length === 1 ? `change ${undone[0]}` : plural(undone.length, 'change');
  const isExplained = conflicts.length > 0 || shared.length > 0;
  const why =
    (turn ?? agent) === undefined
      ? 'none of that change is left'
      : `no uncommitted work of that ${turn ? 'turn' : 'agent'} was found`;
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
    ...(alsoUndone.length > 0
      ? [
          `That includes ${plural(alsoUndone.length, 'later edit')} of the same lines by the same agent: ${alsoUndone.map(named).join(', ')}`,
        ]
      : []),
    ...shared.map(
      (id) =>
        `Change ${id} is left, since several agents' commands were running. To take it back: session-guard undo --change ${commandWord(id)}`,
    ),
    ...(change ? [`To reverse this: session-guard undo --change ${commandWord(change)}`] : []),
  ].join('\n');
}
