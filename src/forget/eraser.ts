// What is to be forgotten, as one rule that serves both a session's files and their copies in a backup.
import type { Prompt } from '../changes/upkeep.js';
import { blank, literalSpans, type Span, spellingsOf } from '../history/forgotten/rules.js';
import { JOURNAL_EXTENSION, journalAt } from '../history/journal/files.js';
import { readJournal } from '../history/journal/reader.js';
import type { JournalFile } from '../history/journal/types.js';
import { EVENTS_FILE, HISTORY_FOLDER } from '../workspace/layout.js';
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
  /** Whether a path in the checkout spells the text, other than in a session's id. */
  isInName(name: string): boolean;
  /** What is left of a prompt in the change record. Undefined if it is to go. */
  inPrompt(prompt: Prompt): string | undefined;
  /** The sessions whose ids spell the text. An id is a folder's name, and stays. */
  sessionIds: string[];
  /** The bytes that no file may keep. Empty when it is a conversation that is forgotten. */
  needles: Buffer[];
}

/** Also true of a copy that was kept because the journal was damaged. */
export function isJournalName(name: string): boolean {
  return name.startsWith(`${HISTORY_FOLDER}/`) && name.includes(JOURNAL_EXTENSION);
}

export function textEraser(text: string, allSessionIds: string[]): Eraser {
  const spellings = spellingsOf(text);
  const needles = needlesOf(spellings);
  const inText = (whole: string): string => blank(whole, literalSpans(whole, spellings));
  const sessionIds = allSessionIds.filter((id) => wordsIn(text) && wordsIn(id).includes(wordsIn(text)));
  // Claims, agents' records and events name their session by its id, and would be lost with it.
  const spansOutsideIds = (file: string, name: string): Span[] => {
    const namesSessions = sessionIds.length > 0 && (name === EVENTS_FILE || name.startsWith('state/'));
    const ids = namesSessions ? spansInFile(file, needlesOf(sessionIds)) : [];
    return spansInFile(file, needles).filter(
      ([from, to]) => !ids.some(([start, end]) => start <= from && to <= end),
    );
  };
  return {
    needles,
    sessionIds,
    inText,
    isInName: (name) =>
      literalSpans(name.replace(/^sessions\/(\.archive\/)?[^/]+/, ''), spellings).length > 0,
    inPrompt: (prompt) => inText(prompt.isExcerpt ? withoutStartOf(text, prompt.text) : prompt.text),
    inFile(file, name) {
      const groups = isJournalName(name)
        ? spansInJournal(file, spellings, needles)
        : spansOutsideIds(file, name).map((span) => [span]);
      return groups.length > 0 ? { count: groups.length, apply: () => blankInFile(file, groups) } : undefined;
    },
  };
}

function wordsIn(text: string): string {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).join('-');
}

/** Forgetting a conversation also forgets its subagents', since their tasks repeat its words. */
export function conversationEraser(ids: string[], journals: JournalFile[]): Eraser {
  const own = journals.filter(({ conversation }) => ids.includes(conversation));
  const belongsToConversation = (prompt: Prompt): boolean =>
    ids.some((id) => id === prompt.agent || id === prompt.parent) ||
    own.some((journal) => journal.agent === prompt.agent && holdsPrompt(journal, prompt));
  return {
    needles: [],
    sessionIds: [],
    inText: (text) => text,
    isInName: () => false,
    inPrompt: (prompt) => (belongsToConversation(prompt) ? undefined : prompt.text),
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

/** Under `exec` or `acp` an agent has a name of its own and can hold several conversations, so a prompt is matched by its text. */
function holdsPrompt(journal: JournalFile, { text }: Prompt): boolean {
  const start = text.trim().slice(0, 200);
  for (const { message } of readJournal(journal))
    if (message.role === 'user' && message.text.includes(start)) return true;
  return false;
}

/**
 * Removes the start of `text` from the end of an excerpt that was cut in the middle of it. Matches under 6 characters
 * are left, since they may be chance and reveal nothing.
 */
function withoutStartOf(text: string, excerpt: string): string {
  for (let length = Math.min(text.length - 1, excerpt.length); length >= 6; length--)
    if (excerpt.endsWith(text.slice(0, length))) return excerpt.slice(0, -length);
  return excerpt;
}
