// The view as the fragment of the page's address.

const RETRY_MS = 1000;

let retry: number | undefined;

export function readAddress<View extends Record<string, string>>(blank: View): View {
  window.clearTimeout(retry);
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(Object.keys(blank).map((key) => [key, given.get(key) ?? ''])) as View;
}

/** Browsers limit how often a page may change its address, and a key that is held down can pass the limit. */
export function writeAddress(view: Record<string, string>, how: 'pushState' | 'replaceState'): void {
  window.clearTimeout(retry);
  const fragment = String(new URLSearchParams(Object.entries(view).filter(([, value]) => value)));
  const isWritten = (): boolean => location.hash.slice(1) === fragment;
  try {
    if (!isWritten()) history[how](null, '', `#${fragment}`);
  } catch {
    // Some browsers throw at the limit, and some do nothing. The check below covers both.
  }
  if (!isWritten()) retry = window.setTimeout(() => writeAddress(view, how), RETRY_MS);
}
