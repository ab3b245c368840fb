import type { Guard } from '../agents/guard.js';
import { readForgotten } from '../history/forgotten/markers.js';
import { openTodos, type Todo } from '../lib/todos.js';
import type { Session } from '../sessions/session.js';
import { listArtifacts } from '../sessions/store.js';
import { orWarn, readDocument } from '../sessions/tolerant-reads.js';
import { ARTIFACTS_FOLDER, SUMMARY_FILE } from '../workspace/layout.js';

/** Markdown or plain text under `notes/`, and Markdown under `docs/` or directly under `artifacts/`. */
const NOTE_NAME = /^notes\/.*\.txt$|^(notes\/.*|docs\/.*|[^/]*)\.(md|markdown)$/is;
const MAX_NOTES = 200;

/** A folder that cannot be listed costs a warning. */
export function todosOf(guard: Guard, session: Session): Todo[] {
  return orWarn(guard, session, () => findTodos(guard, session, listArtifacts(session))) ?? [];
}

/** The open items in the session's notes. One that stands in several files is listed once. */
export function findTodos(guard: Guard, session: Session, artifacts: string[]): Todo[] {
  // `notes/` sorts after `docs/`, so keeping the end of the list drops docs before notes.
  const notes = artifacts.filter((name) => NOTE_NAME.test(name)).slice(-MAX_NOTES);
  const todos = new Map<string, Todo>();
  // People's notes keep a forgotten text, which must not pass from them into a summary or a handoff.
  const { blank } = readForgotten(guard.workspace);
  for (const file of [SUMMARY_FILE, ...notes.map((name) => `${ARTIFACTS_FOLDER}/${name}`)]) {
    for (const text of openTodos(blank(readDocument(guard, session, file) ?? ''))) {
      if (!todos.has(text)) todos.set(text, { text, file });
    }
  }
  return [...todos.values()];
}
