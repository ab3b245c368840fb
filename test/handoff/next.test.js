import fs from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { next } from '../../src/handoff/next.js';
import { BackupDraft } from '../../src/lifecycle/backup/draft.js';
import { briefing } from '../../src/spawn/briefing.js';
import { scratch } from '../support/scratch.js';
import { prepared } from './next-workspace.js';

const PERSON = { kind: 'person', via: 'terminal' };
const yes = () => true;
const { renameSync } = fs;

/** The backup is the slow part between the consent and the commit. */
function duringBackup(meanwhile) {
  const { write } = BackupDraft.prototype;
  const spy = vi.spyOn(BackupDraft.prototype, 'write').mockImplementationOnce(function (...args) {
    meanwhile();
    return write.apply(this, args);
  });
  onTestFinished(() => spy.mockRestore());
}

describe('with no terminal', () => {
  test.each([[['two', '--promote', 'design.md']], [[]]])('an active session refuses %j', async (args) => {
    const { box, id } = await prepared();
    const { code, json } = await box.cli(['next', '--json', ...args], { input: 'y\ny\n' });
    expect([code, json.error.code]).toEqual([1, 'session-active']);
    expect(box.sessionIds()).toEqual([id]);
    expect(box.exists('docs')).toBe(false);
  });

  test('with none active it starts one, and reads the note as Windows saves it', async () => {
    const box = scratch();
    box.write('note.txt', Buffer.from('\ufeffone\r\ntwo\r\n', 'utf16le'));
    const { json } = await box.cli(['next', 'fresh', '--note-file', 'note.txt', '--json']);
    expect(json).toMatchObject({ session: { topic: 'fresh', handoff: 'one\ntwo' }, replaced: null });
  });
});

describe('the library', () => {
  test('a long note is kept whole, and briefed in 2,000 characters with secrets masked', async () => {
    const { box } = await prepared();
    const note = `ghp_${'a1B2'.repeat(9)} ${'word '.repeat(2000)}end`;
    const { session } = await next(box.guard({ actor: PERSON }), 'two', { note, approve: yes });
    expect(box.read(`${session.path}/artifacts/notes/handoff.md`)).toContain(
      note.replace(/ghp_\w+/, '[masked]'),
    );
    expect(session.metadata.handoff).toMatch(/^\[masked\] word/);
    const told = briefing(session, `${session.path}/artifacts`);
    expect(told.length).toBeLessThanOrEqual(2000);
    expect(told).toMatch(/word word.*handoff\.md/s);
  });

  test('a clash that appears while the question is open stops everything', async () => {
    const { box, id } = await prepared();
    const promote = [{ artifact: 'design.md' }, { artifact: 'lib/parse.js' }];
    const approve = () => Boolean(box.write('lib/parse.js', 'mine'));
    await expect(next(box.guard({ actor: PERSON }), 'two', { promote, approve })).rejects.toThrow(/exists/);
    expect(box.activeIds()).toEqual([id]);
    expect(box.exists('docs/design.md')).toBe(false);
  });

  test('a commit that is refused after the consent promotes nothing', async () => {
    const { box, id } = await prepared();
    const guard = box.guard({ actor: PERSON });
    duringBackup(() => box.write('sessions/session-rival/metadata.json', { status: 'active' }));
    const handing = next(guard, 'two', { promote: [{ artifact: 'design.md' }], approve: yes });
    await expect(handing).rejects.toThrow('changed in the meantime');
    expect(box.exists('docs')).toBe(false);
    expect(box.events(id, 'promoted')).toEqual([]);
  });

  test('a promotion that fails after the commit is reported, and costs neither the rest nor a file', async () => {
    const { box } = await prepared();
    const promote = [{ artifact: 'design.md' }, { artifact: 'lib/parse.js' }];
    duringBackup(() => box.write('docs/design.md', 'mine'));
    expect(await next(box.guard({ actor: PERSON }), 'two', { promote, approve: yes })).toMatchObject({
      session: { topic: 'two', status: 'active' },
      promoted: [{ to: box.path('lib/parse.js') }],
      unpromoted: [{ to: box.path('docs/design.md'), reason: expect.stringContaining('exists already') }],
    });
    expect([box.read('docs/design.md'), box.read('lib/parse.js')]).toEqual(['mine', 'parser']);
  });

  test('an earlier handoff is carried beside the new one', async () => {
    const guard = (await prepared()).box.guard({ actor: PERSON });
    await next(guard, 'two', { note: 'older', approve: yes });
    const { session } = await next(guard, 'three', { note: 'newer', carry: ['notes'], approve: yes });
    const read = (name) => fs.readFileSync(`${session.path}/artifacts/notes/${name}`, 'utf8');
    expect(read('handoff.md')).toContain('newer');
    expect(read('handoff-2.md')).toContain('older');
  });

  test('a session that lay idle is handed over all the same', async () => {
    const { box, id, metadata } = await prepared();
    const guard = box.guard({ actor: PERSON, now: () => new Date(Date.now() + 3 * 86_400_000) });
    const { session } = await next(guard, 'two', { approve: yes });
    expect(metadata(id)).toMatchObject({ status: 'completed', next_session: session.id });
  });

  test('a commit that fails half-way is finished by the next command, carried files included', async () => {
    const { box, id } = await prepared();
    const rename = vi.spyOn(fs, 'renameSync').mockImplementation((from, to) => {
      if (to.endsWith('design.md')) throw Object.assign(new Error('disk fault'), { code: 'EIO' });
      return renameSync(from, to);
    });
    onTestFinished(() => rename.mockRestore());
    const handing = next(box.guard({ actor: PERSON }), 'two', { carry: ['docs'], approve: yes });
    await expect(handing).rejects.toThrow('disk fault');
    const { session } = (await box.cliProcess(['ensure', '--json'])).json;
    expect(session).toMatchObject({ topic: 'two', previous_session: id });
    expect(box.read(`${session.path}/artifacts/docs/design.md`)).toBe('design');
  });
});
