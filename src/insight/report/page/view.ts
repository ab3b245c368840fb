// What the page shows. It lives in the address. Controls only ever call `go`, and are drawn from `view`.
import { type Session, sessionNamed } from './data.js';
import { type Child, fill, h } from './dom.js';
import { isExactMatch, matchingSessions } from './search.js';

/** Choices within one session, which are dropped when another is selected. */
const WITHIN_SESSION = { agent: '', turn: '', file: '', artifact: '', conversation: '' };

/** Each names the row of its kind that was opened last. */
export const ROW_KEYS = ['file', 'artifact', 'conversation'] as const;

/** `hide` lists kinds of event, with commas between. */
const BLANK = { session: '', filter: '', state: '', theme: '', hide: '', ...WITHIN_SESSION };

const RETRY_MS = 1000;

export type View = typeof BLANK;

interface Watcher {
  keys: (keyof View)[];
  draw: () => void;
  /** It is forgotten once this has left the page. */
  element?: HTMLElement;
}

/** In the order of their making, so an outer part is drawn before the parts within it, which it replaces. */
const watchers = new Set<Watcher>();
let lastGesture: string | undefined;
let retry: number | undefined;

export let view: Readonly<View> = settled(readAddress());

/** Undefined if the filter leaves no session, or the address names one that the report does not hold. */
export function selectedSession(): Session | undefined {
  return matchingSessions(view).find(({ id }) => id === view.session);
}

/** Changes the view. Consecutive changes of one `gesture`, such as typing, are one step for the Back button. */
export function go(changes: Partial<View>, gesture?: string): void {
  const leaving = changes.session !== undefined && changes.session !== view.session;
  const stale = !sessionNamed(view.session) && { session: '' };
  const turn = changes.agent === undefined ? view.turn : '';
  const next = settled(
    { ...view, turn, ...stale, ...(leaving && WITHIN_SESSION), ...changes },
    'filter' in changes,
  );
  if (changedKeys(next).length === 0) return;
  writeAddress(next, gesture && gesture === lastGesture ? 'replaceState' : 'pushState');
  lastGesture = gesture;
  show(next);
}

/** Selects a session from outside the list, dropping a filter that hides it. */
export function reveal(session: Session): void {
  go({ session: session.id, ...(!matchingSessions(view).includes(session) && { filter: '', state: '' }) });
}

/** Runs `draw` at once, and whenever one of `keys` changes. */
export function watch(keys: Watcher['keys'], draw: () => void, element?: HTMLElement): void {
  watchers.add({ keys, draw, element });
  draw();
}

/** A part of the page that is built again whenever one of `keys` changes. A control with a `data-key` keeps the focus. */
export function live(keys: Watcher['keys'], render: () => Child): HTMLElement {
  const element = h('div.live');
  watch(keys, () => fill(element, render()), element);
  return element;
}

/**
 * Selects the first matching session if none is selected, if the filter hides the selected one, or if a newly typed
 * filter matches another session exactly.
 */
function settled(wanted: View, isNewFilter = false): View {
  const named = sessionNamed(wanted.session);
  if (wanted.session && !named) return wanted;
  const matching = matchingSessions(wanted);
  const isOutranked = (session: Session): boolean =>
    isNewFilter && session !== matching[0] && isExactMatch(matching[0] ?? session, wanted.filter);
  if (!matching[0] || (named && matching.includes(named) && !isOutranked(named))) return wanted;
  return { ...wanted, ...(named && WITHIN_SESSION), session: matching[0].id };
}

function changedKeys(next: View): (keyof View)[] {
  return (Object.keys(BLANK) as (keyof View)[]).filter((key) => next[key] !== view[key]);
}

function show(next: View, redrawsAll = false): void {
  const changed = changedKeys(next);
  const focused = document.activeElement;
  view = next;
  for (const watcher of [...watchers]) {
    if (watcher.element?.isConnected === false) watchers.delete(watcher);
    else if (redrawsAll || watcher.keys.some((key) => changed.includes(key))) watcher.draw();
  }
  const key = focused?.isConnected ? undefined : focused?.getAttribute('data-key');
  if (key)
    document.querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

/** Scrolls to the row that the address names. */
export function showOpenedRow(): void {
  const keys = ROW_KEYS.filter((key) => view[key]);
  const rows = keys.map((key) => `[data-key="${CSS.escape(`${key} ${view[key]}`)}"]`);
  if (rows.length > 0) document.querySelector(rows.join())?.scrollIntoView();
}

// The address may name a row that its list has not built yet. After Back, the browser then restores the scroll position.
window.addEventListener('popstate', () => {
  lastGesture = undefined;
  show(settled(readAddress()), true);
  showOpenedRow();
});

/** The view is stored in the fragment of the page's address. */
function readAddress(): View {
  window.clearTimeout(retry);
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.keys(BLANK).map((key) => [key, given.get(key) ?? ''])) as View;
}

/** Browsers limit how often a page may change its address, and a key that is held down can pass the limit. */
function writeAddress(view: View, how: 'pushState' | 'replaceState'): void {
  window.clearTimeout(retry);
  const fragment = String(new URLSearchParams(Object.entries(view).filter(([, value]) => value)));
  const isWritten = (): boolean => location.hash.slice(1) === fragment;
  try {
    if (!isWritten()) history[how](history.state, '', `#${fragment}`);
  } catch {
    // Some browsers throw at the limit, and some do nothing. The check below covers both.
  }
  if (!isWritten()) retry = window.setTimeout(() => writeAddress(view, how), RETRY_MS);
}
