const PAGE_SIZE = 100;

export const byId = (id) => document.getElementById(id);

/** Builds an element from `tag.class.class`. Strings become text nodes: nothing here ever parses markup. */
export function h(selector, { style, onclick, ...attributes } = {}, ...children) {
  const [tag, ...classes] = selector.split('.');
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  // Through the CSS object model, since the page's policy forbids style attributes.
  Object.assign(element.style, style);
  if (onclick) element.addEventListener('click', onclick);
  return fill(element, children);
}

/** Replaces an element's children. Lists are flattened, and `false`, `''` and nullish values are left out. */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child || child === 0) element.append(child);
  return element;
}

/** A long list, built a page at a time. The first page reaches at least to the item at `reach`. */
export function paged(selector, items, render, reach = 0) {
  const list = h(selector);
  const more = h('button.more', { type: 'button', onclick: () => focusWithin(extend(PAGE_SIZE)) });
  function extend(count) {
    const from = list.children.length;
    list.append(...items.slice(from, from + count).map((item, index) => render(item, from + index)));
    const left = items.length - list.children.length;
    more.hidden = left === 0;
    more.textContent = `Show more (${number(left)} left)`;
    return list.children[from];
  }
  extend(reach + PAGE_SIZE);
  return [list, more];
}

/** The button that had the focus may just have been hidden, and a keyboard would lose its place. */
function focusWithin(item) {
  const target = item.querySelector('button') ?? Object.assign(item, { tabIndex: -1 });
  target.focus();
}

export const number = (value) => value.toLocaleString('en');
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;
export const percent = (fraction) => `${(fraction * 100).toFixed(3)}%`;

function formatter(options) {
  const format = new Intl.DateTimeFormat(undefined, options);
  return (moment) => format.format(new Date(moment));
}

export const asDay = formatter({ weekday: 'short', year: 'numeric', month: 'short', day: 'numeric' });
export const asMoment = formatter({ dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' });
export const asClock = formatter({ timeStyle: 'short', hourCycle: 'h23' });
export const asSeconds = formatter({ timeStyle: 'medium', hourCycle: 'h23' });
export const asDate = formatter({ month: 'short', day: 'numeric' });
export const asFullDate = formatter({ dateStyle: 'medium' });
