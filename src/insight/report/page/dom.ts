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

/** A long list, built a page at a time. The first page reaches at least to the item at `reach`. */
export function paged<T>(
  selector: string,
  items: readonly T[],
  render: (item: T, index: number) => HTMLElement,
  reach = 0,
): HTMLElement[] {
  const list = h(selector);
  const more = h('button.more', { type: 'button', onclick: () => focusWithin(extend(PAGE_SIZE)) });
  function extend(count: number): HTMLElement | undefined {
    const from = list.children.length;
    const added = items.slice(from, from + count).map((item, index) => render(item, from + index));
    list.append(...added);
    const left = items.length - list.children.length;
    more.hidden = left === 0;
    more.textContent = `Show more (${number(left)} left)`;
    return added[0];
  }
  extend(Math.max(0, reach) + PAGE_SIZE);
  return [list, more];
}

/** The button that had the focus may just have been hidden, and a keyboard would lose its place. */
function focusWithin(item: HTMLElement | undefined): void {
  if (item)
    (item.querySelector<HTMLElement>('button, summary') ?? Object.assign(item, { tabIndex: -1 })).focus();
}
