import { sessions } from './data.js';
import { byId, h } from './dom.js';
import { go, view, watch } from './view.js';

/** The filter, the state and the theme. */
export function wireControls(): void {
  // A state that only the address names is offered too, so that the control shows why nothing matches.
  const offered = new Set(['']);
  watch(['state'], () => {
    for (const state of [...sessions.map(({ state }) => state), view.state]) {
      if (!offered.has(state)) byId('state').append(h('option', { value: state }, state));
      offered.add(state);
    }
  });
  bind('filter', 'typing');
  bind('state');
  bind('theme');
  watch(['theme'], () => {
    const control = byId<HTMLSelectElement>('theme');
    if (control.selectedIndex < 0) control.value = '';
    document.documentElement.style.colorScheme = control.value;
  });
  document.addEventListener('keydown', (event) => {
    if (event.key !== '/' || event.target === byId('filter') || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    byId('filter').focus();
  });
}

function bind(key: 'filter' | 'state' | 'theme', gesture?: string): void {
  const control = byId<HTMLInputElement | HTMLSelectElement>(key);
  control.addEventListener('input', () => go({ [key]: control.value }, gesture));
  watch([key], () => {
    // Setting it while a person types would move the caret.
    if (control.value !== view[key]) control.value = view[key];
  });
}
