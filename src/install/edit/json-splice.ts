// Edits JSON with comments by offsets. `removeChild` undoes `appendChild` byte for byte, and neither touches
// a character of what is already there.

import type { Node } from 'jsonc-parser';
import { messageOf } from '../../lib/errors.js';
import { parseJsonTree } from '../../lib/stored-json.js';
import { lineEndOf, UneditableFile } from './text-file.js';

const GAP = String.raw`(?:\s|//.*|/\*[^]*?\*/)`;

export function parseRoot(text: string): Node {
  let root: Node | undefined;
  try {
    root = parseJsonTree(text);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new UneditableFile(`does not parse as JSON (${messageOf(error)})`);
  }
  if (root?.type !== 'object') throw new UneditableFile('does not hold a JSON object');
  return root;
}

export function childrenOf(node: Node | undefined): Node[] {
  return node?.children ?? [];
}

/** The value under `key`. Of two equal keys the last counts, as it does for the clients. */
export function member(object: Node | undefined, key: string): Node | undefined {
  if (object?.type !== 'object') return undefined;
  return childrenOf(object).findLast((property) => property.children?.[0]?.value === key)?.children?.[1];
}

/** What stands between the brackets of an object or array. */
export function insideOf(text: string, container: Node): string {
  return text.slice(container.offset + 1, endOf(container) - 1);
}

export function withInside(text: string, container: Node, inside: string): string {
  return splice(text, container.offset + 1, endOf(container) - 1, inside);
}

/** Adds `value` at the end of an array or, with `key`, of an object. */
export function appendChild(text: string, container: Node, value: unknown, key?: string): string {
  const last = childrenOf(container).at(-1);
  const outer = indentAt(text, container.offset);
  const indent = last && startsLine(text, last) ? indentAt(text, last.offset) : outer + indentUnit(text);
  const newline = lineEndOf(text);
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const item = newline + indent + label + render(text, value, indent);
  const close = endOf(container) - 1;
  // After any comment, so that it stays with the item that it is about.
  const at = text.slice(0, close).trimEnd().length;
  if (!last)
    return splice(text, at, at, text.slice(at, close).includes('\n') ? item : item + newline + outer);
  if (commaAfter(text, last) !== undefined) return splice(text, at, at, `${item},`);
  return splice(splice(text, at, at, item), endOf(last), endOf(last), ',');
}

export function replaceValue(text: string, node: Node, value: unknown): string {
  return splice(text, node.offset, endOf(node), render(text, value, indentAt(text, node.offset)));
}

/** Removes a value from its array, or with its key from its object. Comments around it stay. */
export function removeChild(text: string, value: Node): string {
  const node = value.parent?.type === 'property' ? value.parent : value;
  const siblings = childrenOf(node.parent);
  const previous = siblings[siblings.indexOf(node) - 1];
  const ownComma = commaAfter(text, node);
  const rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1, '');
  // If more follows on this line, the line break before it must stay: it may be ending a comment.
  const lead = text.slice(0, node.offset).trimEnd();
  const mayJoin = /^[ \t]*\r?\n/.test(rest.slice(endOf(node))) || !endsInLineComment(text, node, previous);
  const removed = splice(rest, mayJoin ? lead.length : node.offset, endOf(node), '');
  const comma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return comma === undefined ? removed : splice(removed, comma, comma + 1, '');
}

function endsInLineComment(text: string, node: Node, previous: Node | undefined): boolean {
  const from = previous ? endOf(previous) : (node.parent?.offset ?? 0);
  return /\/\/.*$/.test(text.slice(from, node.offset).trimEnd());
}

function commaAfter(text: string, node: Node): number | undefined {
  const gap = new RegExp(`${GAP}*`, 'y');
  gap.lastIndex = endOf(node);
  gap.test(text);
  return text[gap.lastIndex] === ',' ? gap.lastIndex : undefined;
}

function render(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, indentUnit(text)).replaceAll('\n', lineEndOf(text) + indent);
}

function indentUnit(text: string): string {
  return /^([ \t]+)"/m.exec(text)?.[1] ?? '  ';
}

function lineBefore(text: string, offset: number): string {
  return text.slice(text.lastIndexOf('\n', offset) + 1, offset);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? '';
}

function startsLine(text: string, node: Node): boolean {
  return lineBefore(text, node.offset).trim() === '';
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, from: number, to: number, insert: string): string {
  return text.slice(0, from) + insert + text.slice(to);
}
