import fs from 'node:fs';
import { afterEach, expect, test, vi } from 'vitest';
import { readLog } from '../../../src/changes/store/log.js';
import { effort } from '../../support/effort.js';
import { project } from '../engine.js';

afterEach(() => vi.restoreAllMocks());

test('a large checkout gets its first snapshot from a background process, for which a command waits', () => {
  const ws = project({}, { git: false, snapshot: false });
  const count = effort({ brief: 5001, full: 30_000 });
  for (let n = 0; n < count; n++) {
    if (n % 100 === 0) fs.mkdirSync(ws.box.path(`part${n / 100}`));
    fs.writeFileSync(ws.box.path(`part${Math.floor(n / 100)}/${n}.js`), `export default ${n};\n`);
  }
  const [change] = ws.agent('ann').run('rm part7/777.js');
  expect([ws.summary(), ws.warnings]).toEqual([['observed ann deleted:part7/777.js'], []]);
  ws.undoChange(change);
  expect(ws.box.read('part7/777.js')).toBe('export default 777;\n');
}, 120_000);

/** Runs `meanwhile` as if the writer were paused before this write, for long enough to lose the lock. */
function pauseAt(ws, method, isTheWrite, meanwhile) {
  const real = fs[method];
  const spy = vi.spyOn(fs, method).mockImplementation((...args) => {
    if (!isTheWrite(...args.map(String))) return real(...args);
    spy.mockRestore();
    fs.utimesSync(`${ws.record.store}/lock`, 0, 0);
    meanwhile();
    return real(...args);
  });
}

test('a writer that lost the lock before its line in the journal takes the snapshot no step back', () => {
  const ws = project({ 'a.txt': 'one\ntwo\n' });
  const [ann, bob] = [ws.agent('ann'), ws.agent('bob')];
  const isCommit = (file, text) => file.includes('journal') && text.includes('"token"');
  pauseAt(ws, 'appendFileSync', isCommit, () => bob.edit('a.txt', 'two', '2'));
  ann.edit('a.txt', 'one', '1');
  ws.look();
  expect(ws.summary()).toEqual(['named ann modified:a.txt', 'named bob modified:a.txt']);
});

test.each([
  ['its marker', 'writeFileSync', '/pending_'],
  ['its line in the log', 'appendFileSync', '/log/'],
])('a writer that lost the lock before %s records no change twice', (_, method, name) => {
  const ws = project({ 'a.txt': 'one\ntwo\n' });
  const [ann, bob] = [ws.agent('ann'), ws.agent('bob')];
  pauseAt(
    ws,
    method,
    (file) => file.includes(name),
    () => bob.edit('a.txt', 'two', '2'),
  );
  expect(() => ann.edit('a.txt', 'one', '1')).toThrow('took over');
  ws.look();
  expect(readLog(ws.record).map(({ agent }) => agent)).toEqual(['ann', 'bob']);
});

test('a writer that lost the lock while it rewrote the index takes the snapshot no step back', () => {
  const ws = project({ 'a.txt': 'one\ntwo\n' });
  const [ann, bob] = [ws.agent('ann'), ws.agent('bob')];
  ann.edit('a.txt', 'one', '1');
  pauseAt(
    ws,
    'renameSync',
    (_, to) => to.endsWith('/index'),
    () => bob.edit('a.txt', 'two', '2'),
  );
  expect(() => ws.look()).toThrow('took over');
  ws.look();
  expect(ws.summary()).toEqual(['named ann modified:a.txt', 'named bob modified:a.txt']);
});
