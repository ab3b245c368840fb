import path from 'node:path';
import { afterAll, vi } from 'vitest';

// The shell that runs the tests may belong to an agent or to a session. Code under test must not see that.
const INHERITED =
  /^(CLAUDE|AI_AGENT|CODEX|GEMINI|OPENCODE|CURSOR|COPILOT|QWEN|PI_CODING_AGENT|SESSION_|ACTIVE_SESSION_ID|GIT_(?!SSL))/;
for (const name of Object.keys(process.env)) {
  if (INHERITED.test(name)) delete process.env[name];
}

// Code that is called in this process finds git by this PATH, and an older one cannot read a reftable.
if (process.env.REFTABLE_GIT)
  process.env.PATH = `${path.dirname(process.env.REFTABLE_GIT)}${path.delimiter}${process.env.PATH}`;

// The next file may run in this same process.
afterAll(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.useRealTimers();
});
