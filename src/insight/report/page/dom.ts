import { number } from './format.js';

const PAGE_SIZE = 100;

/** Lists are flattened, and `false`, `''` and nullish values are left out. */
export type Child = Node | string | number | false | null | undefined | readonly Child[];

interface Options {
  style?: Partial<CSSStyleDeclaration>;
  onclick?: (event: MouseEvent) => void;
  /** Any other key is an attribute, which is left out if it is undefined. */
  [attribute: string]: unknown;
}

export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

/** Builds an element from `tag.class.class`. Strings become text nodes: nothing here ever parses markup. */
export function h(
  selector: string,
  { style, onclick, ...attributes }: Options = {},
  ...children: Child[]
): HTMLElement {
  const [tag = 'div', ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) element.setAttribute(name, String(value));
  // Through the CSS object model, since the page's policy forbids style attributes.
  Object.assign(element.style, style);
  if (onclick) element.addEventListener('click', onclick);
  return fill(element, children);
}

/** Replaces an element's children. */
export function fill(element: HTMLElement, ...children: Child[]): HTMLElement {
  const add = (child: Child): void => {
    if (Array.isArray(child)) child.forEach(add);
    else if (child instanceof Node) element.append(child);
    else if (child || child === 0) element.append(String(child));
  };
  element.replaceChildren();
  add(children);
  return element;
}

/** A titled part of a session's detail. */
export function section(title: string, ...content: Child[]): HTMLElement {
  return h('section', {}, h('h3', {}, title), content);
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
    focusWithin(extend(PAGE_SIZE));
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

/** The button that had the focus may just have been hidden, and a keyboard would lose its place. */
function focusWithin(item: HTMLElement | undefined): void {
  if (item)
    (item.querySelector<HTMLElement>('button, summary') ?? Object.assign(item, { tabIndex: -1 })).focus();
}
