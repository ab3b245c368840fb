/**
 * The suites beyond `npm test`, and what each needs besides Node, npm and git. A file joins one by its
 * name: `page.browser.test.js` is run by `npm run test:browser`.
 */
export const SUITES = {
  terminal: {}, // `script` from util-linux, for a pseudo-terminal
  shells: {}, // dash, zsh, fish and perl, and `script`
  browser: {}, // Chromium and Firefox
  node22: {}, // Node 22.15 or later, for SQLite and zstd
  windows: {}, // `pwsh` and `wine`, and in WINDOWS_NODE the path of a node.exe
  root: {}, // root, for other users and for mounts
  exhaustive: { testTimeout: 600_000 }, // time (see effort.js)
  install: { fileParallelism: false, testTimeout: 900_000, hookTimeout: 900_000 }, // the npm registry
  clients: { maxWorkers: 2, testTimeout: 600_000, hookTimeout: 600_000 }, // the pinned clients, tmux, `pwsh`, NODE22
};
