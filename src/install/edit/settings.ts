// Our entries in a client's JSON settings.
import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, type Node } from 'jsonc-parser';
import type { JsonObject } from '../../lib/json.js';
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

/** What settings hold under `hooks`: for each event, a group with our one entry. */
export type HookGroups = Record<string, { matcher?: string; hooks: [JsonObject] }>;

/** As in a JSON pointer, this key stands for the end of an array. */
const END = '-';

/** A file's JSON text under edit. Each edit changes offsets, so a node is valid only until the next. */
export class Settings {
  constructor(
    public text: string,
    private readonly emptyContainers: EmptyContainers = {},
  ) {}

  nodeAt(keys: string[]): Node | undefined {
    return keys.reduce<Node | undefined>(member, parseRoot(this.text));
  }

  /** Adds a value at `keys`, making whatever part of that path is missing. */
  add(keys: string[], value: unknown): void {
    const depth = keys.findLastIndex((_, length) => this.nodeAt(keys.slice(0, length)));
    const [path, [key, ...missing]] = [keys.slice(0, depth), keys.slice(depth)];
    const container = this.nodeAt(path) as Node;
    const type = key === END ? 'array' : 'object';
    if (container.type !== type) throw new UneditableFile(`has a "${path.join('.')}" that is not an ${type}`);
    if (childrenOf(container).length === 0) {
      const inside = insideOf(this.text, container);
      this.emptyContainers[pointer(path)] = withLineEnds(inside.slice(inside.trimEnd().length));
    }
    const nested = missing.reduceRight((inner, name) => (name === END ? [inner] : { [name]: inner }), value);
    this.text = appendChild(this.text, container, nested, key === END ? undefined : key);
  }

  /** Removes a node that lies under `path`. Containers left empty go too if we added them, and else get their whitespace back. */
  remove(node: Node, path: string[]): void {
    this.text = removeChild(this.text, node);
    const container = this.nodeAt(path);
    if (!container || childrenOf(container).length > 0) return;
    const comments = insideOf(this.text, container).trimEnd();
    const blank = this.emptyContainers[pointer(path)];
    if (blank !== undefined && (blank.includes('\n') || !/\/\/.*$/.test(comments))) {
      this.text = withInside(this.text, container, comments + withLineEnds(blank, lineEndOf(this.text)));
    } else if (comments === '' && path.length > 0) this.remove(container, path.slice(0, -1));
  }

  /** Removes the setting at `keys`, unless the person has changed it from `value`. */
  removeIfEqual(keys: string[], value: unknown): void {
    const node = this.nodeAt(keys);
    if (node && isDeepStrictEqual(plainValue(node), value)) this.remove(node, keys.slice(0, -1));
  }
}

/** Runs `edit` on a file that may be blank or missing, and takes out again a root object that only we needed. */
export function editSettings(
  text: string,
  emptyContainers: EmptyContainers,
  edit: (settings: Settings) => void,
): string {
  const wasBlank = text.trim() === '';
  const json = wasBlank ? `${text}{}${lineEndOf(text)}` : text;
  const settings = new Settings(json, emptyContainers);
  edit(settings);
  if (wasBlank) delete emptyContainers[''];
  if (settings.text === json) return text;
  // Throws if the edit has broken the JSON.
  parseRoot(settings.text);
  return '' in emptyContainers ? settings.text : settings.text.replace(/^(\s*)\{\s*\}(?:\r?\n)?$/, '$1');
}

export function settingOf(text: string, keys: string[]): unknown {
  const node = new Settings(text.trim() || '{}').nodeAt(keys);
  return node && plainValue(node);
}

/** Makes `wanted` our only entries. One that is current stays where it is: Codex trusts a hook by its place. */
export function setHooks(settings: Settings, wanted: HookGroups): void {
  for (const event of new Set([...Object.keys(wanted), ...eventsIn(settings)])) {
    const group = Object.hasOwn(wanted, event) ? wanted[event] : undefined;
    const isCurrent = (entry: Node): boolean =>
      member(groupOf(entry), 'matcher')?.value === group?.matcher &&
      isDeepStrictEqual(plainValue(entry), group && JSON.parse(JSON.stringify(group.hooks[0])));
    if (group && !ourEntries(settings, event).some(isCurrent)) {
      const stale = ourEntries(settings, event).find(isAlone);
      if (stale) settings.text = replaceValue(settings.text, groupOf(stale), group);
      else settings.add(['hooks', event, END], group);
    }
    // A merge may have doubled the current one.
    const findSurplus = (): Node | undefined =>
      ourEntries(settings, event).find((entry, _, entries) => entry !== entries.find(isCurrent));
    for (let entry = findSurplus(); entry; entry = findSurplus()) {
      // A person may have put a hook of their own into our group.
      settings.remove(isAlone(entry) ? groupOf(entry) : entry, ['hooks', event]);
    }
  }
}

export function hasOurHooks(settings: Settings): boolean {
  return eventsIn(settings).some((event) => ourEntries(settings, event).length > 0);
}

function eventsIn(settings: Settings): string[] {
  const hooks = settings.nodeAt(['hooks']);
  return hooks?.type === 'object' ? Object.keys(getNodeValue(hooks)) : [];
}

function ourEntries(settings: Settings, event: string): Node[] {
  return childrenOf(settings.nodeAt(['hooks', event]))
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

/** The parser's objects have no prototype, so a strict comparison with a plain object would fail. */
function plainValue(node: Node): unknown {
  return JSON.parse(JSON.stringify(getNodeValue(node)));
}

function pointer(keys: string[]): string {
  return keys.map((key) => `/${key}`).join('');
}
