import fs from 'node:fs';
import { COMMAND_MARKUP, historyOf } from '../hosts/histories.js';
import { escapeRegExp } from '../lib/text.js';
import { readBlocks } from '../workspace/files/lines.js';
import { openToRead } from '../workspace/files.js';
import { byConversation } from './conversations.js';
import { Corrections } from './journal/corrections.js';
import { decodeLine } from './journal/format.js';
import { readJournal, toMessage } from './journal/reader.js';
import type { Damage, JournalFile, Message } from './journal/types.js';

const NEWLINE = 0x0a;
/** The scan looks for this much of the text. Each line that has it is then checked for the whole. */
const SCANNED_CHARACTERS = 24;

/** Matches `text` as it is, with no special characters, in either letter case. Test it on text in NFC. */
export function patternFor(text: string): RegExp {
  return new RegExp(escapeRegExp(text.normalize()), 'iu');
}

/** Streams the messages whose text holds `text`, unmasked. Only lines that may hold it are parsed. */
export function* searchJournals(
  files: JournalFile[],
  text: string,
  onDamage: (damage: Damage) => void,
): Generator<Message> {
  const [pattern, scanner] = [patternFor(text), scannerFor(text)];
  for (const group of byConversation(files).values()) {
    const seen = new Set<string>();
    for (const file of group) {
      for (const message of candidates(file, scanner, onDamage)) {
        if (seen.has(message.id) || !pattern.test(message.text.normalize())) continue;
        seen.add(message.id);
        yield message;
      }
    }
  }
}

/** Gives the pattern with which to scan one block of a client's journal. */
type Scanner = (block: string, source: string) => RegExp;

/** Matches the bytes, read as Latin-1, that `text` becomes in a journal: JSON-escaped, then UTF-8. */
function scannerFor(text: string): Scanner {
  const bytesOf = (character: string): string =>
    Buffer.from(JSON.stringify(character).slice(1, -1)).toString('hex').replace(/../g, '\\x$&');
  const spellings = (character: string): string => {
    const cases = [character, character.toLowerCase(), character.toUpperCase()];
    // The final sigma is the one lower-case form that neither conversion leads to.
    const all = cases.includes('σ') || cases.includes('ς') ? ['σ', 'ς', 'Σ'] : cases;
    if (character < '\x80') return bytesOf(character);
    return `(?:${[...new Set(all.flatMap(compositions))].map(bytesOf).join('|')})`;
  };
  const lead = [...text.normalize()].slice(0, SCANNED_CHARACTERS).map(spellings).join('');
  const plain = new RegExp(lead, 'gi');
  if (!/[\s/!#]/.test(text)) return () => plain;
  // A command is read as `/name arguments` or `!command`, which are not the bytes that are stored. Alternatives
  // slow a pattern down, so they are used only on the blocks that hold a command.
  const withCommands = new RegExp(`${lead}|${COMMAND_MARKUP}`, 'gi');
  return (block, source) => (historyOf(source)?.wording?.commands?.markup.test(block) ? withCommands : plain);
}

/** A letter with all, some or none of its accents as combining marks. */
function compositions(letter: string): string[] {
  const pieces = [...letter.normalize('NFD')];
  const composedUpTo = (end: number): string =>
    pieces.slice(0, end).join('').normalize() + pieces.slice(end).join('');
  return [letter, ...pieces.map((_, index) => composedUpTo(index + 1))];
}

/** Whether each line begins as a whole message, an alias or a header does: none is a streamed fragment or damaged. */
function isPlain(raw: string): boolean {
  for (let start = 0; start < raw.length; start = raw.indexOf('\n', start) + 1 || raw.length) {
    const initial = raw[start + 2];
    if (initial !== 'i' && initial !== 'a' && initial !== 'j') return false;
  }
  return true;
}

function* candidates(
  file: JournalFile,
  scanner: Scanner,
  onDamage: (damage: Damage) => void,
): Generator<Message> {
  const descriptor = openToRead(file.path);
  try {
    let corrections: Corrections | undefined;
    for (const { bytes, start } of readBlocks(descriptor)) {
      const raw = bytes.toString('latin1');
      // A word can span fragments, so from here on messages are joined before they are looked at.
      if (!isPlain(raw)) {
        for (const { message } of readJournal(file, { from: start, onDamage })) yield message;
        return;
      }

      const pattern = scanner(raw, file.source);
      for (let position = 0; position < raw.length; ) {
        pattern.lastIndex = position;
        const match = pattern.exec(raw);
        if (!match) break;
        const from = bytes.lastIndexOf(NEWLINE, match.index) + 1;
        position = bytes.indexOf(NEWLINE, match.index) + 1 || raw.length;
        const { records, damaged } = decodeLine(bytes.toString('utf8', from, position));
        if (damaged) onDamage({ path: file.path, offset: start + from, bytes: position - from });
        // Finding the corrections takes a second pass over the file, so it begins only at the first hit.
        corrections ??= new Corrections(descriptor, file.source, start + from);
        for (const record of records)
          if ('id' in record) yield* corrections.apply(toMessage(record, file), start + position);
      }
    }
  } finally {
    fs.closeSync(descriptor);
  }
}
