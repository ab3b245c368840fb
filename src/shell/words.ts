import path from 'node:path';
import {
  forEachChild,
  type HereDoc,
  type ParsedScript,
  type SyntaxNode,
  type Word,
  type WordPart,
} from 'unbash';
import { expandBraces } from '../lib/braces.js';
import { BOUNDS, WORD_COST } from './bounds.js';
import { expandGlob } from './glob.js';
import { expandParameter, lookUp } from './parameters.js';
import { escapePattern, hasWildcard } from './pattern.js';
import { type Stream, textOf } from './result.js';
import type { Shell } from './shell.js';
import { FRESH, isKnown, UNKNOWN } from './unknown.js';

/** A stretch of a word. Quoted text is neither split nor globbed; `typed` text is globbed, not split. */
type Piece = { text: string; from: 'quoted' | 'typed' | 'expansion' | 'gap' };

/** Separates the words of `"$@"` or of an array. */
const GAP: Piece = { text: ' ', from: 'gap' };

/** Stands on both sides of a part's number, while braces are expanded in the text around it. */
const SLOT = '\ufdd3';
const IN_TEMPLATE = /\ufdd3(\d+)\ufdd3|\\(.)|[^\\\ufdd3]+|./gs;

/** Expands a word to arguments. Those that came from a glob or `~` are also added to `found`. */
export function expandWord(word: Word, shell: Shell, found?: Set<string>): string[] {
  const parts: WordPart[] = [];
  const template = templateOf(word, parts);
  const variants = word.parts?.some(({ type }) => type === 'BraceExpansion')
    ? expandBraces(template, BOUNDS.braceWords)
    : [template];
  if (!shell.budget.step(variants.length / 10)) return [UNKNOWN];
  return variants.flatMap((variant) =>
    splitFields(piecesOf(variant, parts, shell), shell).flatMap((field) => {
      const matches = matchFiles(field, shell);
      const fields = matches ?? [plainText(field)];
      if (matches || variant === '~') for (const match of fields) found?.add(match);
      return fields;
    }),
  );
}

/** A word where the shell neither splits nor globs, as in an assignment. */
export function expandText(word: Word, shell: Shell, join = plainText): string {
  const parts: WordPart[] = [];
  return join(piecesOf(templateOf(word, parts), parts, shell));
}

export function expandPattern(word: Word, shell: Shell): string {
  return expandText(word, shell, patternText);
}

export function expandHeredoc({ body, delimiter, operator }: HereDoc, shell: Shell): string {
  const literal = (text: string): string =>
    delimiter?.quoted ? text : text.replace(/\\\n|\\([$`\\])/g, '$1');
  const text = (body.parts ?? [{ type: 'Literal', text: body.text } as const])
    .map((part) =>
      'value' in part || !('pos' in part) ? literal(part.text) : valuesOf(part, shell).join(' '),
    )
    .join('');
  return operator === '<<-' ? text.replace(/^\t+/gm, '') : text;
}

/** Runs the substitutions in something whose value is of no use, such as arithmetic. */
export function runSubstitutions(node: SyntaxNode, shell: Shell): void {
  if (node.type === 'Script') substitute(node, shell);
  else forEachChild(node, (child) => runSubstitutions(child, shell));
}

function templateOf(node: { text: string; parts?: readonly WordPart[] }, slots: WordPart[]): string {
  if (!node.parts) return node.text;
  return node.parts
    .map((part) => {
      if (part.type === 'Literal') return part.text;
      if (part.type === 'Glob') return part.parts ? `[${templateOf(part, slots)}]` : part.text;
      if (part.type === 'BraceExpansion') return part.parts ? `{${templateOf(part, slots)}}` : part.text;
      return `${SLOT}${slots.push(part) - 1}${SLOT}`;
    })
    .join('');
}

function piecesOf(template: string, slots: WordPart[], shell: Shell): Piece[] {
  const tilde = /^~[\w+-]*(?=\/|$)/.exec(template)?.[0] ?? '';
  const home = (tilde === '~' && shell.get('HOME')?.[0]) || '';
  const pieces: Piece[] = tilde ? [{ text: path.isAbsolute(home) ? home : UNKNOWN, from: 'quoted' }] : [];
  return pieces.concat(
    [...template.slice(tilde.length).matchAll(IN_TEMPLATE)].flatMap(([text, slot, escaped]): Piece[] => {
      const part = slots[Number(slot)];
      if (part) return piecesOfPart(part, shell, false);
      if (escaped === undefined) return [{ text, from: 'typed' }];
      return escaped === '\n' ? [] : [{ text: escaped, from: 'quoted' }];
    }),
  );
}

function piecesOfPart(part: WordPart, shell: Shell, quoted: boolean): Piece[] {
  if ('value' in part) return [{ text: part.value, from: 'quoted' }];
  if (part.type === 'DoubleQuoted' || part.type === 'LocaleString') {
    const pieces = part.parts.flatMap((child) => piecesOfPart(child, shell, true));
    return pieces.length > 0 || part.text.includes('@') ? pieces : [{ text: '', from: 'quoted' }];
  }
  const from = quoted ? 'quoted' : 'expansion';
  return valuesOf(part, shell).flatMap((text, index): Piece[] =>
    index > 0 ? [GAP, { text, from }] : [{ text, from }],
  );
}

function valuesOf(part: WordPart, shell: Shell): string[] {
  const values = evaluate(part, shell);
  return shell.budget.affordWords(values) ? values : [UNKNOWN];
}

function evaluate(part: WordPart, shell: Shell): string[] {
  switch (part.type) {
    case 'SimpleExpansion':
      return lookUp(shell, part.text.slice(1)) ?? [UNKNOWN];
    case 'ParameterExpansion':
      return expandParameter(part, shell, {
        text: (word) => expandText(word, shell),
        pattern: (word) => expandPattern(word, shell),
      });
    case 'CommandExpansion':
      return [textOf(substitute(part.script, shell)).replace(/(?<!\n)\n+$/, '')];
    default:
      runSubstitutions(part, shell);
      return [part.type === 'ArithmeticExpansion' ? FRESH : UNKNOWN];
  }
}

export function substitute(script: ParsedScript | undefined, shell: Shell): Stream {
  if (!script || script.errors?.length) return UNKNOWN;
  const run = (): Stream => shell.analysis.runStatements(script.commands, shell.fork()).output;
  // `$(<file)` is a command with no name and no output of its own.
  const [{ command } = { command: undefined }] = script.commands;
  const readsFile = command?.type === 'Command' && !command.name && command.redirects.length > 0;
  const output = shell.budget.nested(run);
  return output === undefined || readsFile ? UNKNOWN : output;
}

function splitFields(pieces: Piece[], shell: Shell): Piece[][] {
  const separators = shell.variables.get('IFS')?.values[0] ?? ' \t\n';
  const fields: Piece[][] = [[]];
  for (const piece of pieces) {
    if (piece === GAP) fields.push([]);
    else if (piece.from !== 'expansion') fields.at(-1)?.push(piece);
    else {
      const texts = piece.text.split(new RegExp(`[${separators.replace(/[\\\]^-]/g, '\\$&')}]`));
      if (!shell.budget.afford(texts.length * WORD_COST)) return [[{ text: UNKNOWN, from: 'quoted' }]];
      for (const [index, text] of texts.entries()) {
        if (index > 0) fields.push([]);
        if (text !== '') fields.at(-1)?.push({ text, from: 'expansion' });
      }
    }
  }
  return fields.filter((field) => field.length > 0);
}

/** Undefined if the field stays as it is. */
function matchFiles(field: Piece[], shell: Shell): string[] | undefined {
  if (!field.some(({ from, text }) => from !== 'quoted' && /[*?[]/.test(text))) return undefined;
  const pattern = patternText(field);
  if (!hasWildcard(pattern) || shell.options.has('noglob')) return undefined;
  if (!isKnown(pattern) || !isKnown(shell.resolve(pattern))) return [UNKNOWN];
  // A file's name is never taken for an option.
  const matches = expandGlob(pattern, shell).map((match) => match.replace(/^-/, './-'));
  shell.budget.step(matches.length / 10);
  // It may match what an earlier program makes, as in `session-start x && cd sessions/session-*`.
  if (matches.length === 0 && !shell.disk.complete && pattern.includes('*')) return [UNKNOWN];
  return matches.length > 0 || shell.options.has('nullglob') ? matches : undefined;
}

function plainText(pieces: Piece[]): string {
  return pieces.map(({ text }) => text).join('');
}

function patternText(pieces: Piece[]): string {
  return pieces.map(({ from, text }) => (from === 'quoted' ? escapePattern(text) : text)).join('');
}
