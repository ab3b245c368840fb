// The commands that the page offers to copy. Each works from any folder of the workspace.
import { shortName } from '../../agents/identity.js';
import type { Edit, Scope, Undoable } from '../../changes/review/types.js';
import type { Change } from '../../changes/rules/change.js';
import { whyLeft } from '../../changes/rules/conflict.js';
import { maskSecrets } from '../../lib/secrets.js';
import { printable, shellQuote } from '../../lib/text.js';

export interface PageUndo {
  state: Undoable['state'];
  command?: string;
  /** How many other files the change has. */
  otherFiles?: number;
  /** The file's name cannot be typed safely, so the command covers every file of the change. */
  isWhole?: boolean;
  /** The undo that took it back. */
  by?: string;
  why?: string;
}

export class Commands {
  /** `blank` blanks any text that was given to `history forget`. */
  constructor(private readonly blank: (text: string) => string) {}

  /** Lists a session's changes or, given paths, shows their diffs. */
  listing(session: string | undefined, paths?: string[]): string {
    const sessionWord = session && this.word(session);
    const words = paths?.map((path) => this.word(`:/${path}`)) ?? [];
    return [
      'session-guard changes',
      ...(sessionWord ? ['--session', sessionWord] : []),
      ...(paths ? ['--diff'] : []),
      ...(words.every(Boolean) ? words : []),
    ].join(' ');
  }

  undoEdit({ change, file, undo, otherFiles }: Edit): PageUndo {
    const { state } = undo;
    if (state === 'conflict') return { state, why: whyLeft(undo.conflict) };
    if (state !== 'possible' && state !== 'unchecked') return undo;
    const whole = `session-guard undo --change ${shellQuote(change.id)}`;
    if (state === 'possible' && otherFiles === 0) return { state, command: whole };
    const command = this.undoInFile([change], file.path);
    return { state, otherFiles, command: command ?? whole, ...(!command && { isWhole: true }) };
  }

  /** Undefined if the file's name cannot be typed. */
  undoInFile(changes: Change[], path: string): string | undefined {
    const flags = new Set(changes.map(({ id }) => `--change ${shellQuote(id)}`));
    const name = this.word(`:/${path}`);
    return name && `session-guard undo ${[...flags].join(' ')} ${name}`;
  }

  /** `undo` takes only an agent's or a turn's uncommitted work. */
  forScope({ agent, turn, first, files, isAllUncommitted }: Scope): string[] {
    if (isAllUncommitted) return ['session-guard diff'];
    const id = this.word(turn ?? agent ?? '');
    if (!(turn ?? agent) || !id || files.length === 0) return [];
    const choice = `${turn ? '--turn' : '--agent'} ${id}`;
    const undo = `session-guard undo ${choice}`;
    if (files.every(({ state }) => state === 'committed')) return [];
    const author = shortName(agent ?? first?.parent ?? first?.agent ?? 'an agent');
    const message = this.word(`Changes by ${author}`) ?? 'Changes';
    const checkouts = new Set(
      files.flatMap(({ state, elsewhere = '' }) => (state === 'uncommitted' ? elsewhere : [])),
    );
    const toCommit = [...checkouts].flatMap((checkout) => {
      const folder = checkout && this.word(checkout);
      if (folder === undefined) return [];
      const options = folder ? `-C ${folder} ${choice}` : choice;
      return [`session-guard diff ${options}`, `session-guard commit ${options} -m ${message}`];
    });
    return [...toCommit, undo];
  }

  /** Undefined if the page would have to mask or escape the text, since the command would then name the wrong thing. */
  private word(text: string): string | undefined {
    const isShownAsIs = printable(maskSecrets(this.blank(text))) === text;
    return isShownAsIs ? pastedWord(text, process.platform) : undefined;
  }
}

/**
 * A text as one word of a command that a person pastes into their own shell. Undefined if no spelling is safe in all
 * of the platform's shells.
 */
export function pastedWord(text: string, platform: NodeJS.Platform): string | undefined {
  // fish reads a backslash even between single quotes.
  if (platform !== 'win32') return /[\\\t\n\p{Cs}]/u.test(text) ? undefined : shellQuote(text);
  // Only double quotes group in cmd, PowerShell and Git Bash alike, and each of them expands something within.
  if (/^[\w.:/-]+$/.test(text)) return text;
  return /^[\p{L}\p{M}\p{N} _.:/@+,'[\]-]+$/u.test(text) ? `"${text}"` : undefined;
}
