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
export function h(selector: string, first?: Options | Child, ...children: Child[]): HTMLElement {
  const hasOptions = first?.constructor === Object;
  const { style, onclick, ...attributes } = hasOptions ? (first as Options) : {};
  const [tag = 'div', ...classes] = selector.split('.');
  const element = document.createElement(tag);
  if (classes.length > 0) element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes))
    if (value !== undefined) element.setAttribute(name, String(value));
  // Through the CSS object model, since the page's policy forbids style attributes.
  Object.assign(element.style, style);
  if (onclick) element.addEventListener('click', onclick);
  return fill(element, !hasOptions && (first as Child), children);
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
