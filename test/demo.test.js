import { expect, test } from 'vitest';
import { PACKAGE, scratch } from './support/scratch.js';

test("the demo starts, refuses a duplicate, redirects a write and closes out, even from an agent's shell", async () => {
  const box = scratch();
  const { code, stdout } = await box.run('sh', [`${PACKAGE}/scripts/demo.sh`], { env: { CLAUDECODE: '1' } });
  expect(stdout).toMatch(
    /Started.*already active.*wrote sessions\/session-\d+-\d+-fix-the-login-bug\/artifacts\/docs\/findings\.md.*Completed/s,
  );
  expect(code).toBe(0);
  expect(box.snapshot()).toEqual({});
});
