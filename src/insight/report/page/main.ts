import { sessions } from './data.js';
import { byId, h } from './dom.js';
import { drawList } from './overview/list.js';
import { drawOverview } from './overview/overview.js';
import { drawWarnings } from './overview/warnings.js';
import { drawUnfiledChanges } from './review/review.js';
import { drawDetail } from './session/detail.js';
import { go, showOpenedRow, view, watch } from './view.js';

wireControls();
drawOverview();
drawWarnings();
drawDetail();
drawList();
drawUnfiledChanges();
// After a reload or Back, the browser restores the scroll position.
const [arrival] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
if (arrival?.type === 'navigate') showOpenedRow();

function wireControls(): void {
  // A state that only the address names is offered too, so that the control shows why nothing matches.
  const offered = new Set(['']);
  watch(['state'], () => {
    for (const state of [...sessions.map(({ state }) => state), view.state]) {
      if (!offered.has(state)) byId('state').append(h('option', { value: state }, state));
      offered.add(state);
    }
  });
  for (const key of ['filter', 'state', 'theme'] as const) {
    const control = byId<HTMLInputElement>(key);
    control.oninput = () => go({ [key]: control.value }, key === 'filter' ? 'typing' : undefined);
    watch([key], () => {
      // Setting it while a person types would move the caret.
      if (control.value !== view[key]) control.value = view[key];
    });
  }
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
