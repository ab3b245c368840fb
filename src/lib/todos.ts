export interface Todo {
  text: string;
  /** Relative to the session's folder. */
  file: string;
}

const FENCE = /^\s*(`{3,}|~{3,})/;
const UNTICKED = /^\s*(?:[-*+]|\d{1,4}[.)])\s+\[ ?\]\s+(\S.*)/;
const LABELLED =
  /^\s*(?:(?:[-*+]|\d{1,4}[.)])\s+)?(?:\*\*)?(?:TODO|To-?do|todo|FIXME)(?:\*\*)?:(?:\*\*)?\s*(\S.*)/;

/** Unticked checkboxes and `TODO:` lines, outside code blocks. */
export function openTodos(markdown: string): string[] {
  const found: string[] = [];
  let fence: string | undefined;
  for (const line of markdown.split(/\r\n?|\n/)) {
    const marks = FENCE.exec(line)?.[1];
    if (marks && (!fence || marks.startsWith(fence))) fence = fence ? undefined : marks;
    const text = fence ? undefined : (UNTICKED.exec(line) ?? LABELLED.exec(line))?.[1];
    if (text) found.push(text.trim());
  }
  return found;
}
