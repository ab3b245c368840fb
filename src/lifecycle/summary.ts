// What other features may use of summary/.
export { findTodos } from '../continuity/todos.js';
export { GUARD_FOLDERS } from './summary/project-changes.js';
export { safeMarkdown, safePath, section } from './summary/render.js';
