import { type Child, fill, h } from './dom.js';
import { go, type View, view, watch } from './view.js';

/** A row that is open while the view's `key` has this `value`. Its body is built only then. */
export function disclosure(key: keyof View, value: string, heading: Child, body: () => Child): HTMLElement {
  const { row, show } = rowOf(heading, body, `${key} ${value}`, () => {
    go({ [key]: view[key] === value ? '' : value });
    // The row that closed may have been above this one, and long.
    row.firstElementChild?.scrollIntoView({ block: 'nearest' });
  });
  watch([key], () => show(view[key] === value), row);
  return row;
}

/** A row that opens and closes by itself. Given a `file`, the address names the one that was opened last. */
export function folding(heading: Child, body: () => Child, isOpen = false, file?: string): HTMLElement {
  const { row, show } = rowOf(heading, body, file && `file ${file}`, () => {
    const opens = !row.hasAttribute('open');
    show(opens);
    if (file && (opens || view.file === file)) go({ file: opens ? file : '' });
  });
  show(isOpen || view.file === file);
  return row;
}

function rowOf(heading: Child, body: () => Child, key: string | undefined, toggle: () => void) {
  const onclick = (event: MouseEvent): void => {
    event.preventDefault();
    toggle();
  };
  const content = h('div.opened');
  const row = h('details.row', {}, h('summary', { onclick, 'data-key': key }, heading), content);
  const show = (isOpen: boolean): void => {
    fill(content, row.toggleAttribute('open', isOpen) && body());
  };
  return { row, show };
}
