import markdownIt from 'markdown-it';

export interface Todo {
  text: string;
  /** Relative to the session's folder. */
  file: string;
}

const UNTICKED = /^\s*(?:[-*+]|\d{1,4}[.)])\s+\[ ?\]\s+(\S.*)/;
const LABELLED =
  /^\s*(?:(?:[-*+]|\d{1,4}[.)])\s+)?(?:\*\*)?(?:TODO|To-?do|todo|FIXME)(?:\*\*)?:(?:\*\*)?\s*(\S.*)/;

/** Unticked checkboxes and `TODO:` lines, outside fenced code. Indented lines count, since plain-text notes have them. */
export function openTodos(markdown: string): string[] {
  const lines = markdown.split(/\r\n?|\n/);
  // Only the block structure matters, and only if there may be a fence.
  const blocks = /```|~~~/.test(markdown) ? markdownIt().disable(['inline', 'code']).parse(markdown, {}) : [];
  for (const { type, map } of blocks) if (type === 'fence' && map) lines.fill('', ...map);
  return lines.flatMap((line) => (UNTICKED.exec(line) ?? LABELLED.exec(line))?.[1]?.trim() ?? []);
}
