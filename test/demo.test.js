import { expect, test } from 'vitest';
import { PACKAGE, scratch } from './support/scratch.js';

test("the demo refuses a reset, undoes a script, commits by agent, and keeps to one session, even from an agent's shell", async () => {
  const box = scratch();
  const { code, stdout } = await box.run('sh', [`${PACKAGE}/scripts/demo.sh`], { env: { CLAUDECODE: '1' } });
  expect(stdout).toMatch(/refused this call.*claude-\w+ has uncommitted changes.*asked: "Raise the timeout/s);
  expect(stdout).toContain('Ask about the timeout.\nretries = 3\ntimeout = 30\ndebug = true\n');
  expect(stdout).toMatch(
    /Started.*already active.*wrote sessions\/session-\d+-\d+-fix-the-login-bug\/artifacts\/docs\/findings\.md.*Completed/s,
  );
  expect(stdout).toMatch(
    /run: session-guard commit.*Committed.*\+timeout = 30.*Committed.*@@[^\n]*\n\+debug = true\n/s,
  );
  expect(code).toBe(0);
  expect(box.snapshot()).toEqual({});
});
