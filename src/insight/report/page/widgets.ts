// The controls that several parts of the page use.
import { type Child, fill, h } from './dom.js';
import { number } from './format.js';
import { go, type ROW_KEYS, type View, view } from './view.js';

const PAGE_SIZE = 100;
const COPIED_SHOWN_MS = 1500;

/** A titled part of a session's detail. */
export function section(title: Child, ...content: Child[]): HTMLElement {
  return h('section', h('h3', title), content);
}

export function link(text: string, onclick: () => void): HTMLElement {
  return h('button.link', { type: 'button', onclick }, text);
}

/** A button that is pressed while the view's `key` has this `value`. */
export function choice(selector: string, key: keyof View, value: string, ...content: Child[]): HTMLElement {
  const isChosen = view[key] === value;
  const onclick = (): void => go({ [key]: isChosen ? '' : value });
  const state = { 'aria-pressed': isChosen, 'data-key': `${selector} ${value}` };
  return h(selector, { type: 'button', onclick, ...state }, content);
}

/** A command with a button that copies it. Where the browser allows no copying, the button selects it. */
export function commandToCopy(command: string): HTMLElement {
  const code = h('code', command);
  const onclick = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = 'Copied';
    } catch {
      getSelection()?.selectAllChildren(code);
      button.textContent = 'Selected';
    }
    setTimeout(() => button.replaceChildren('Copy'), COPIED_SHOWN_MS);
  };
  const button = h('button.link', { type: 'button', 'aria-live': 'polite', onclick }, 'Copy');
  return h('span.command', code, button);
}

/** A sentence that leads to a command. */
export function offer(text: string, command: string): HTMLElement {
  return h('p.undo', h('span.quiet', text), commandToCopy(command));
}

/** Dims the folder, so that the file's name stands out. */
export function pathParts(path: string): Child {
  const cut = path.lastIndexOf('/') + 1;
  return [h('span.quiet', path.slice(0, cut)), path.slice(cut)];
}

type Address = [key: (typeof ROW_KEYS)[number], value: string];

/** A row that opens, and builds its body only then. Given an `address`, the page's address can name it. */
export function folding(heading: Child, body: () => Child, isOpen = false, address?: Address): HTMLElement {
  const isNamed = (): boolean => address !== undefined && view[address[0]] === address[1];
  const show = (opens: boolean) => fill(content, row.toggleAttribute('open', opens) && body());
  const onclick = (event: MouseEvent): void => {
    event.preventDefault();
    const opens = !row.hasAttribute('open');
    show(opens);
    if (address && (opens || isNamed())) go({ [address[0]]: opens ? address[1] : '' });
  };
  const content = h('div.opened');
  const row = h('details.row', h('summary', { onclick, 'data-key': address?.join(' ') }, heading), content);
  show(isOpen || isNamed());
  return row;
}

interface Paging {
  /** Tells this list from others with the same selector. */
  name?: string;
  /** The index of an item that must be on the first page. */
  reach?: number;
  atFirst?: number;
}

/** A long list, built a page at a time. How far it was extended is kept with the browser's history, for a reload. */
export function paged<T>(
  selector: string,
  items: readonly T[],
  render: (item: T, index: number) => HTMLElement,
  { name = '', reach = -1, atFirst = PAGE_SIZE }: Paging = {},
): HTMLElement[] {
  const list = h(selector);
  const key = `${selector} ${name}`;
  const onclick = (): void => {
    // This button may just have been hidden, and a keyboard would lose its place.
    const item = extend(PAGE_SIZE) ?? list;
    (item.querySelector<HTMLElement>('button, summary') ?? Object.assign(item, { tabIndex: -1 })).focus();
    history.replaceState({ ...history.state, [key]: list.children.length }, '');
  };
  const more = h('button.more', { type: 'button', onclick });
  function extend(count: number): HTMLElement | undefined {
    const from = list.children.length;
    const added = items.slice(from, from + count).map((item, index) => render(item, from + index));
    list.append(...added);
    const left = items.length - list.children.length;
    more.hidden = left === 0;
    more.textContent = `Show more (${number(left)} left)`;
    return added[0];
  }
  extend(Math.max(history.state?.[key] ?? 0, reach < atFirst ? atFirst : reach + PAGE_SIZE));
  return [list, more];
}
