import { expect, test } from 'vitest';
import { ensure } from '../../../src/lifecycle/start.js';
import { readUnsettled } from '../../../src/sessions/pointer.js';
import { stateFile } from '../../../src/workspace/workspace.js';
import { scratch } from '../../support/scratch.js';

test('an operation that was settling a status change is finished in a copy of the workspace', async () => {
  const box = scratch();
  const id = await box.start();
  const { workspace } = box.guard();
  box.write(stateFile(workspace, 'unsettled'), { session: 'session-20260101-000000-old' });
  const steps = [{ do: 'put', path: '.session-guard/state/unsettled', text: '{}' }];
  // `origin` is the inode of `state/` where the operation began, which a copy does not keep.
  const intent = { format: 1, origin: -1, id: 'x', operation: 'start', at: '2026-01-01T00:00:00Z', steps };
  box.write(stateFile(workspace, 'intent.json'), intent);
  expect((await ensure(box.guard())).session.id).toBe(id);
  expect(readUnsettled(workspace)).toBeUndefined();
});
