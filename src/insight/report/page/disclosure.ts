import { type Child, fill, h } from './dom.js';
import { go, type View, view, watch } from './view.js';

/** A row that is open while the view's `key` has this `value`. Its body is built only then. */
export function disclosure(key: keyof View, value: string, heading: Child, body: () => Child): HTMLElement {
  const onclick = (event: MouseEvent): void => {
    event.preventDefault();
    go({ [key]: view[key] === value ? '' : value });
    // The row that closed may have been above this one, and long.
    summary.scrollIntoView({ block: 'nearest' });
  };
  const summary = h('summary', { onclick, 'data-key': `${key} ${value}` }, heading);
  const content = h('div.opened');
  const row = h('details.row', {}, summary, content);
  const draw = (): void => {
    const isOpen = row.toggleAttribute('open', view[key] === value);
    fill(content, isOpen && body());
  };
  watch([key], draw, row);
  return row;
}
