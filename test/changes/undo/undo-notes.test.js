import fs from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { makeNoteFolder } from '../../../src/changes/undo/note.js';
import { project } from '../engine.js';

test('a hook whose clock is ahead leaves an undo that is preparing its files alone', () => {
  const ws = project({ 'a.txt': 'one\n' });
  const folder = makeNoteFolder(ws.record, 'preparing');
  const now = vi.spyOn(Date, 'now').mockReturnValue(Date.now() + 3_600_000);
  onTestFinished(() => now.mockRestore());
  ws.agent('ann').edit('a.txt', 'one', '1');
  expect(fs.existsSync(folder)).toBe(true);
});

test('the files of an undo that was killed while preparing them are removed later', () => {
  const ws = project({ 'a.txt': 'one\n' });
  const folder = makeNoteFolder(ws.record, 'killed');
  fs.utimesSync(folder, 0, 0);
  ws.agent('ann').edit('a.txt', 'one', '1');
  expect(fs.existsSync(folder)).toBe(false);
});
