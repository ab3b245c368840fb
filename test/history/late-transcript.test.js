import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { runHook } from '../../src/hooks/run.js';
import { scratch } from '../support/scratch.js';
import { wordsBySession } from '../support/talking.js';

test("a reply that Copilot CLI writes after its turn's hook has begun is recorded by that hook", async () => {
  const box = scratch();
  const id = await box.start();
  const line = (type, data) => `${JSON.stringify({ type, data, id: type, timestamp: new Date() })}\n`;
  const transcript = box.write(
    `${box.home}/.copilot/session-state/abc/events.jsonl`,
    line('session.start', { sessionId: 'abc', context: { cwd: box.root } }),
  );
  fs.utimesSync(transcript, 0, 0);
  const payload = {
    hook_event_name: 'Stop',
    session_id: 'abc',
    timestamp: new Date(),
    cwd: box.root,
    transcript_path: transcript,
  };
  // The reply is written just after the hook has first looked at the file.
  const { statSync } = fs;
  const stat = vi.spyOn(fs, 'statSync').mockImplementation((file, options) => {
    if (file === transcript) {
      stat.mockRestore();
      setImmediate(() =>
        fs.appendFileSync(file, line('assistant.message', { content: 'The heron has landed.' })),
      );
    }
    return statSync(file, options);
  });
  onTestFinished(() => stat.mockRestore());
  await runHook('copilot', JSON.stringify(payload), box.env);
  expect(wordsBySession(box)).toEqual({ [id]: ['The heron has landed.'] });
});
