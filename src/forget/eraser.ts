// What is to be forgotten, as one rule that serves both a session's files and their copies in a backup.
import { blank, literalSpans, spellingsOf } from '../history/forgotten.js';
import { JOURNAL_EXTENSION, journalAt, readJournal } from '../history/journal.js';
import { HISTORY_FOLDER } from '../workspace/layout.js';
import { blankInFile, needlesOf, spansInFile } from './bytes.js';
import { spansInJournal } from './journals.js';

export interface Erasure {
  /** How many messages, or other places in the file, are affected. */
  count: number;
  /** The whole file is to go. Otherwise `apply` cleans it. */
  remove?: true;
  apply?(): void;
}

export interface Eraser {
  /** `name` is the file's path inside its session, which tells a journal from any other file. */
  inFile(file: string, name: string): Erasure | undefined;
  inText(text: string): string;
  /** The bytes that no file may keep. Empty when it is a conversation that is forgotten. */
  needles: Buffer[];
}

/** Also true of a copy that was kept because the journal was damaged. */
export function isJournalName(name: string): boolean {
  return name.startsWith(`${HISTORY_FOLDER}/`) && name.includes(JOURNAL_EXTENSION);
}

export function textEraser(text: string): Eraser {
  const spellings = spellingsOf(text);
  const needles = needlesOf(spellings);
  return {
    needles,
    inText: (whole) => blank(whole, literalSpans(whole, spellings)),
    inFile(file, name) {
      const groups = isJournalName(name)
        ? spansInJournal(file, spellings, needles)
        : spansInFile(file, needles).map((span) => [span]);
      return groups.length > 0 ? { count: groups.length, apply: () => blankInFile(file, groups) } : undefined;
    },
  };
}

/** A conversation goes with those of its subagents, which hold its words as their tasks. */
export function conversationEraser(ids: string[]): Eraser {
  return {
    needles: [],
    inText: (text) => text,
    inFile(file, name) {
      const journal = isJournalName(name) ? journalAt(file) : undefined;
      if (!journal || !ids.some((id) => id === journal.conversation || id === journal.parent))
        return undefined;
      let count = 0;
      for (const _ of readJournal(journal)) count++;
      return { count, remove: true };
    },
  };
}
