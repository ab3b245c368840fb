import fs from 'node:fs';
import { byConversation } from './conversations.js';
import { decodeLine } from './journal-format.js';
import { messageOf, readJournal } from './journal-reader.js';
import type { Damage, JournalFile, Message } from './journal-types.js';
import { openToRead, readBlocks } from './lines.js';

const NEWLINE = 0x0a;
const STREAMED = Buffer.from('{"begin"');
/** The scan looks for this much of the text. Each line that has it is then checked for the whole. */
const SCANNED_CHARACTERS = 24;

/** Matches `text` as it is, with no special characters, in either letter case. */
export function patternFor(text: string): RegExp {
  return new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&'), 'iu');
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
        if (seen.has(message.id) || !pattern.test(message.text)) continue;
        seen.add(message.id);
        yield message;
      }
    }
  }
}

/** Matches the bytes, read as Latin-1, that `text` becomes in a journal: JSON-escaped, then UTF-8. */
function scannerFor(text: string): RegExp {
  const bytesOf = (character: string): string =>
    Buffer.from(JSON.stringify(character).slice(1, -1)).toString('hex').replace(/../g, '\\x$&');
  const spellings = (character: string): string => {
    const cases = [character, character.toLowerCase(), character.toUpperCase()];
    // The final sigma is the one lower-case form that neither conversion leads to.
    const all = cases.includes('σ') || cases.includes('ς') ? ['σ', 'ς', 'Σ'] : cases;
    return character < '\x80' ? bytesOf(character) : `(?:${[...new Set(all)].map(bytesOf).join('|')})`;
  };
  return new RegExp([...text].slice(0, SCANNED_CHARACTERS).map(spellings).join(''), 'gi');
}

function* candidates(
  file: JournalFile,
  scanner: RegExp,
  onDamage: (damage: Damage) => void,
): Generator<Message> {
  const descriptor = openToRead(file.path);
  try {
    for (const { bytes, start } of readBlocks(descriptor)) {
      // A word can span fragments, so from here on messages are joined before they are looked at.
      if (bytes.includes(STREAMED)) {
        for (const { message } of readJournal(file, { from: start, onDamage })) yield message;
        return;
      }
      const raw = bytes.toString('latin1');
      for (let position = 0; position < raw.length; ) {
        scanner.lastIndex = position;
        const match = scanner.exec(raw);
        if (!match) break;
        const from = bytes.lastIndexOf(NEWLINE, match.index) + 1;
        position = bytes.indexOf(NEWLINE, match.index) + 1 || raw.length;
        const { records, damaged } = decodeLine(bytes.toString('utf8', from, position));
        if (damaged) onDamage({ path: file.path, offset: start + from, bytes: position - from });
        for (const record of records) if ('id' in record) yield messageOf(record, file);
      }
    }
  } finally {
    fs.closeSync(descriptor);
  }
}
