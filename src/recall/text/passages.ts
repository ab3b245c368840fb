import type { Message, Role } from '../../history/journal/types.js';
import { maskSecrets } from '../../lib/secrets.js';
import { splitText } from '../../lib/text.js';
import { RESULTS_HEADING } from '../heading.js';
import { termsOfMoment } from './dates.js';
import { termsOfWord, wordsOf } from './terms.js';

const MAX_CHARACTERS = 1000;
/** Where to cut a long text, best first. */
const BREAKS = ['\n\n', '\n', '. ', '\u3002', ' ', ','];

/** `speech` is what people and agents said or wrote down; `output` is tool traffic, thoughts and clients' notes. */
export const LANES = ['speech', 'output'] as const;
export type Lane = (typeof LANES)[number];

/** The unit that is indexed and ranked: a message, or a piece of a long message or of a file. */
export interface Passage {
  lane: Lane;
  at: string;
  role: Role | null;
  /** Masked, so that the index holds no secret and a question cannot test for one. */
  text: string;
}

/** A recorded call to `recall` contains every word of its question, so it would come back as the best answer. */
const OWN_TRAFFIC = new RegExp(
  String.raw`session-guard recall |${RESULTS_HEADING}|"hits\\?":\[\{\\?"kind\\?":`,
);

export function passagesOfMessage({ role, kind, tool = '', at, text }: Message): Passage[] {
  const isTool = role === 'tool' || kind === 'tool-call' || kind === 'tool-result';
  if (isTool && (/session.guard.*recall$/.test(tool) || OWN_TRAFFIC.test(text.slice(0, 400)))) return [];
  const lane = isTool || kind || role === 'system' ? 'output' : 'speech';
  const masked = maskSecrets(text);
  // A call's arguments are JSON, where an escaped newline would join its `n` to the next word.
  const plain =
    kind === 'tool-call' ? masked.replace(/\\[\\nrt]/g, (pair) => (pair === '\\\\' ? '\\' : ' ')) : masked;
  return split(plain).map((piece) => ({ lane, at, role: isTool ? 'tool' : role, text: piece }));
}

export function passagesOfDocument(text: string, at: string): Passage[] {
  return split(maskSecrets(text)).map((piece) => ({ lane: 'speech', at, role: null, text: piece }));
}

function split(text: string): string[] {
  const pieces = [...splitText(text, MAX_CHARACTERS, BREAKS)].filter((piece) => piece.trim());
  // SQLite takes a NUL for the end of the text.
  return pieces.map((piece) => piece.replaceAll('\0', ' '));
}

export function roleTerm(role: Role): string {
  return `§${role}`;
}

export function termsOfPassage({ at, role, text }: Passage): Set<string> {
  const terms = new Set(termsOfMoment(at));
  if (role) terms.add(roleTerm(role));
  for (const word of wordsOf(text)) for (const term of termsOfWord(word)) terms.add(term.text);
  return terms;
}
