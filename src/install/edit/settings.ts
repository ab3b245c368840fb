// Our entries in a client's JSON settings. Each edit changes offsets, so the text is parsed again after it.
import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type Node } from 'jsonc-parser';
import type { HookGroup } from '../../hosts/host.js';
import { isOurLine } from '../hook-line.js';
import {
  appendChild,
  childrenOf,
  insideOf,
  member,
  parseRoot,
  removeChild,
  replaceValue,
  withInside,
} from './json-splice.js';
import { lineEndOf, UneditableFile, withLineEnds } from './text-file.js';

/** The whitespace inside each object or array that was empty before we filled it, by JSON pointer. */
export type EmptyContainers = Record<string, string>;

/** Appends the groups that are missing. One that is current stays where it is: Codex trusts a hook by its place. */
export function addHooks(
  original: string,
  events: Record<string, HookGroup[]>,
  emptyContainers: EmptyContainers,
): string {
  let text = original;
  for (const event of new Set([...Object.keys(events), ...eventsIn(text)])) {
    const wanted = events[event] ?? [];
    for (const group of wanted) {
      const entries = ourEntries(text, event);
      if (entries.filter((entry) => belongsTo(entry, group)).length >= group.hooks.length) continue;
      const stale = entries.find((entry) => isAlone(entry) && !wanted.some((any) => belongsTo(entry, any)));
      text = stale
        ? replaceValue(text, groupOf(stale), group)
        : append(text, ['hooks', event], group, emptyContainers);
    }
    text = dropEntries(text, event, emptyContainers, (entry, index, entries) => {
      const group = wanted.find((any) => belongsTo(entry, any));
      // A merge may have doubled one.
      return (
        !group ||
        entries.slice(0, index).filter((earlier) => belongsTo(earlier, group)).length >= group.hooks.length
      );
    });
  }
  return text;
}

export function removeHooks(text: string, emptyContainers: EmptyContainers): string {
  return eventsIn(text).reduce((rest, event) => dropEntries(rest, event, emptyContainers, () => true), text);
}

export function hasOurHooks(text: string): boolean {
  return eventsIn(text).some((event) => ourEntries(text, event).length > 0);
}

export function settingOf(text: string, ...keys: string[]): unknown {
  const node = nodeAt(text, keys);
  return node && plainValue(node);
}

export function addSetting(
  text: string,
  key: string,
  value: unknown,
  emptyContainers: EmptyContainers,
): string {
  const root = parseRoot(text);
  noteEmptyContainer(text, root, [], emptyContainers);
  return appendChild(text, root, value, key);
}

export function removeSetting(text: string, key: string, emptyContainers: EmptyContainers): string {
  const node = member(parseRoot(text), key);
  return node ? prune(removeChild(text, node), [], emptyContainers) : text;
}

/** Adds `name` to the object under `key`, which is made if it is missing. */
export function addNestedSetting(
  text: string,
  key: string,
  name: string,
  value: unknown,
  emptyContainers: EmptyContainers,
): string {
  const object = nodeAt(text, [key]);
  if (!object) return addSetting(text, key, { [name]: value }, emptyContainers);
  if (object.type !== 'object') throw new UneditableFile(`has a "${key}" that is not an object`);
  noteEmptyContainer(text, object, [key], emptyContainers);
  return appendChild(text, object, value, name);
}

export function removeNestedSetting(
  text: string,
  key: string,
  name: string,
  emptyContainers: EmptyContainers,
): string {
  const node = nodeAt(text, [key, name]);
  return node ? prune(removeChild(text, node), [key], emptyContainers) : text;
}

/** Runs `edit` on a file that may be blank or missing, and takes out again a root object that only we needed. */
export function editSettings(
  text: string,
  emptyContainers: EmptyContainers,
  edit: (json: string) => string,
): string {
  const wasBlank = text.trim() === '';
  const json = wasBlank ? `${text}{}${lineEndOf(text)}` : text;
  const edited = edit(json);
  if (wasBlank) delete emptyContainers[''];
  if (edited === json) return text;
  // Throws if the edit has broken the JSON.
  parseRoot(edited);
  return '' in emptyContainers ? edited : edited.replace(/^(\s*)\{\s*\}(?:\r?\n)?$/, '$1');
}

function eventsIn(text: string): string[] {
  const hooks = member(parseRoot(text), 'hooks');
  return hooks?.type === 'object' ? Object.keys(getNodeValue(hooks)) : [];
}

function nodeAt(text: string, keys: string[]): Node | undefined {
  return keys.reduce<Node | undefined>(member, parseRoot(text));
}

function ourEntries(text: string, event: string): Node[] {
  return childrenOf(nodeAt(text, ['hooks', event]))
    .flatMap((group) => childrenOf(member(group, 'hooks')))
    .filter((entry) => isOurLine(String(member(entry, 'command')?.value)));
}

/** An entry sits in the list under its group's `hooks` key. */
function groupOf(entry: Node): Node {
  return entry.parent?.parent?.parent as Node;
}

function isAlone(entry: Node): boolean {
  return childrenOf(entry.parent).length === 1;
}

function belongsTo(entry: Node, group: HookGroup): boolean {
  const value = plainValue(entry);
  return (
    member(groupOf(entry), 'matcher')?.value === group.matcher &&
    group.hooks.some((hook) => isDeepStrictEqual(value, JSON.parse(JSON.stringify(hook))))
  );
}

/** The parser's objects have no prototype, so a strict comparison with a plain object would fail. */
function plainValue(node: Node): unknown {
  return JSON.parse(JSON.stringify(getNodeValue(node)));
}

/** Appends to the array at `keys`, making whatever part of that path is missing. */
function append(text: string, keys: string[], item: unknown, emptyContainers: EmptyContainers): string {
  let container = parseRoot(text);
  for (const [depth, key] of keys.entries()) {
    const next = member(container, key);
    if (!next) {
      noteEmptyContainer(text, container, keys.slice(0, depth), emptyContainers);
      const value = keys.slice(depth + 1).reduceRight<unknown>((inner, name) => ({ [name]: inner }), [item]);
      return appendChild(text, container, value, key);
    }
    const type = depth === keys.length - 1 ? 'array' : 'object';
    if (next.type !== type)
      throw new UneditableFile(`has a "${keys.slice(0, depth + 1).join('.')}" that is not an ${type}`);
    container = next;
  }
  noteEmptyContainer(text, container, keys, emptyContainers);
  return appendChild(text, container, item);
}

function dropEntries(
  original: string,
  event: string,
  emptyContainers: EmptyContainers,
  shouldDrop: (entry: Node, index: number, entries: Node[]) => boolean,
): string {
  let text = original;
  for (
    let entry = ourEntries(text, event).find(shouldDrop);
    entry;
    entry = ourEntries(text, event).find(shouldDrop)
  ) {
    // A person may have put a hook of their own into our group.
    text = prune(
      removeChild(text, isAlone(entry) ? groupOf(entry) : entry),
      ['hooks', event],
      emptyContainers,
    );
  }
  return text;
}

function noteEmptyContainer(
  text: string,
  container: Node,
  keys: string[],
  emptyContainers: EmptyContainers,
): void {
  if (childrenOf(container).length > 0) return;
  const inside = insideOf(text, container);
  emptyContainers[pointer(keys)] = withLineEnds(inside.slice(inside.trimEnd().length));
}

/** After a removal, deletes the emptied containers that we added, and restores the whitespace in the person's. */
function prune(text: string, keys: string[], emptyContainers: EmptyContainers): string {
  const container = nodeAt(text, keys);
  if (!container || childrenOf(container).length > 0) return text;
  const comments = insideOf(text, container).trimEnd();
  const blank = emptyContainers[pointer(keys)];
  if (blank !== undefined && (blank.includes('\n') || !/\/\/.*$/.test(comments))) {
    return withInside(text, container, comments + withLineEnds(blank, lineEndOf(text)));
  }
  if (comments !== '' || keys.length === 0) return text;
  return prune(removeChild(text, container), keys.slice(0, -1), emptyContainers);
}

function pointer(keys: string[]): string {
  return keys.map((key) => `/${key}`).join('');
}
