import { h } from './dom.js';

const SHOWN_MS = 1500;

/** A command with a button that copies it. Where the browser allows no copying, the button selects it. */
export function commandToCopy(command: string): HTMLElement {
  const code = h('code', {}, command);
  const onclick = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(command);
      button.textContent = 'Copied';
    } catch {
      getSelection()?.selectAllChildren(code);
      button.textContent = 'Selected';
    }
    setTimeout(() => button.replaceChildren('Copy'), SHOWN_MS);
  };
  const button = h('button.link', { type: 'button', 'aria-live': 'polite', onclick }, 'Copy');
  return h('span.command', {}, code, button);
}
