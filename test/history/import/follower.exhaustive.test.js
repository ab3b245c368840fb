import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { history, watch } from '../../../src/index.js';
import { AWKWARD_NAME, scratch } from '../../support/scratch.js';
import {
  appendLines,
  claudeLine,
  contentOf,
  jsonl,
  openclawHeader,
  openclawLine,
  samples,
  textsOf,
  textsOnDisk,
} from '../../support/transcripts.js';

const said = (...texts) => texts.map((text) => openclawLine('user', text));
const eventually = (read) => expect.poll(read, { timeout: 120_000 });

afterEach(() => vi.restoreAllMocks());

describe('each turn arrives once', () => {
  const CHANGES = {
    'a rename, with turns added before and after it': ({ file }) => {
      appendLines(file, ...said('three'));
      fs.renameSync(file, `${file}.reset.2026-12-25T04-27-02.905Z`);
      appendLines(file, openclawHeader('b'), ...said('four'));
    },
    'a truncation': ({ file, lines }) => fs.writeFileSync(file, jsonl([lines[0], ...said('three', 'four')])),
    'a trim that takes the header': ({ file, lines }) =>
      fs.writeFileSync(file, jsonl([lines[2], ...said('three', 'four')])),
    'a rewrite that puts a turn before the cursor': ({ file, lines }) =>
      fs.writeFileSync(file, jsonl([lines[0], ...said('three'), ...lines.slice(1), ...said('four')])),
    'a longer conversation in the same inode': ({ file }) =>
      fs.writeFileSync(file, jsonl([openclawHeader('b'.repeat(600)), ...said('three', 'four')])),
    'a new file with an older mtime': ({ file }) =>
      fs.utimesSync(
        appendLines(file.replace('a.jsonl', 'b.jsonl'), openclawHeader('b'), ...said('three', 'four')),
        1,
        1,
      ),
    'a copy of the file': ({ file }) =>
      fs.copyFileSync(appendLines(file, ...said('three', 'four')), `${file}.bak-1`),
    'a torn line and NULs': ({ file }) =>
      fs.appendFileSync(
        file,
        `{"type":"message","id":"ff${jsonl(said('three'))}\0\0\0${jsonl(said('four'))}`,
      ),
    'the loss of state/': ({ box, file }) => {
      fs.rmSync(box.path('.session-guard/state'), { recursive: true });
      appendLines(file, ...said('three', 'four'));
    },
    'cursors and indexes full of junk': ({ box, file }) => {
      for (const name of Object.keys(box.snapshot('.session-guard/state/history')))
        box.write(`.session-guard/state/history/${name}`, '\0');
      appendLines(file, ...said('three', 'four'));
    },
  };

  test.each(Object.keys(CHANGES))('through %s', async (change) => {
    const box = scratch();
    const lines = [openclawHeader('a'), ...said('one', 'two')];
    const file = appendLines(box.path('in/a.jsonl'), ...lines);
    await history.sync(box.guard(), ['in']);
    CHANGES[change]({ box, file, lines });
    await history.sync(box.guard(), ['in']);
    expect(textsOf(box.guard())).toEqual(['one', 'two', 'three', 'four']);
    expect(textsOnDisk(box)).toHaveLength(4);
  });

  test('whichever write fails, since a cursor moves only past what is journalled', async () => {
    for (let failAt = 1, failed = true; failed; failAt++) {
      const box = scratch();
      const file = appendLines(
        box.path('a.jsonl'),
        openclawHeader('a'),
        openclawLine('user', 'one', '2026-01-01T00:00:00Z'),
      );
      await history.sync(box.guard(), [file]);
      box.write('sessions/by-hand/metadata.json', { status: 'active', created_at: '2026-02-01T00:00:00Z' });
      appendLines(file, ...said('two', 'three'));
      const real = fs.writeFileSync;
      let writes = 0;
      vi.spyOn(fs, 'writeFileSync').mockImplementation((...args) => {
        if (++writes >= failAt) throw Object.assign(new Error('ENOSPC'), { code: 'ENOSPC' });
        real(...args);
      });
      const outcome = await history.sync(box.guard(), [file]).catch((error) => error);
      vi.restoreAllMocks();
      failed = writes >= failAt;
      expect(outcome.code).toBe(failed ? 'io' : undefined);
      await history.sync(box.guard(), [file]);
      expect(textsOnDisk(box).sort()).toEqual(['one', 'three', 'two']);
    }
  });

  test('with six importers at once', async () => {
    const box = scratch();
    await box.start();
    const texts = Array.from({ length: 5000 }, (_, index) => `turn ${index}`);
    const file = appendLines(box.path('a.jsonl'), openclawHeader('a'), ...said(...texts));
    const runs = await Promise.all(
      Array.from({ length: 6 }, () => box.cliProcess(['history', 'import', file])),
    );
    expect(runs.map(({ code }) => code)).toEqual([0, 0, 0, 0, 0, 0]);
    expect(textsOf(box.guard())).toEqual(texts);
  });

  test('of 10,000 written through 50 rotations, with the follower killed 20 times', async () => {
    const box = scratch();
    await box.start();
    const file = box.write('in/live.jsonl', '');
    const follow = () => box.spawn('session-guard', ['watch', 'in']);
    const texts = Array.from({ length: 10_000 }, (_, index) => `turn ${index}`);
    let [follower, kills] = [follow(), 0];
    for (let index = 0; index < texts.length; index += 10) {
      if (index % 200 === 0) appendLines(file, openclawHeader(`c${index}`));
      const bytes = jsonl(said(...texts.slice(index, index + 10)));
      const cut = Math.floor(Math.random() * bytes.length);
      fs.appendFileSync(file, bytes.slice(0, cut));
      await sleep(Math.random() * 4);
      fs.appendFileSync(file, bytes.slice(cut));
      if (index % 200 === 190) fs.renameSync(file, `${file}.reset.${index}`);
      // It is left to get going before each kill, so that the kill finds it at work.
      if (index % 500 === 300) await eventually(follower.output).toContain('Watching');
      if (index % 500 !== 450) continue;
      follower.child.kill('SIGKILL');
      kills += Number((await follower.done).signal === 'SIGKILL');
      follower = follow();
    }
    await eventually(() => textsOnDisk(box).length).toBeGreaterThanOrEqual(texts.length);
    expect(kills).toBe(20);
    expect(textsOf(box.guard())).toEqual(texts);
    expect(textsOnDisk(box)).toHaveLength(texts.length);
  });
});

describe('with no paths', () => {
  test("only this workspace's conversations are taken, from every usual place", async () => {
    const box = scratch({ name: AWKWARD_NAME, git: true, config: {} });
    box.git('worktree', 'add', '--quiet', `${box.base}/tree`);
    box.write('nested/.session-guard/config.json', {});
    const theirs = samples(`${box.root}-other`);
    for (const [source, sample] of Object.entries(samples(box.root))) {
      if (!sample.file) continue;
      box.write(`${box.home}/${sample.file}`, contentOf(sample));
      box.write(
        `${box.home}/${sample.file.replace('c1', 'c2')}`,
        contentOf(theirs[source]).replaceAll('"c1"', '"c2"'),
      );
    }
    const folders = {
      sub: `${box.root}/gone/sub`,
      tree: `${box.base}/tree`,
      nested: `${box.root}/nested`,
      above: box.base,
    };
    for (const [sessionId, cwd] of Object.entries(folders)) {
      appendLines(
        `${box.home}/.claude/projects/x/${sessionId}.jsonl`,
        claudeLine('user', 'hi', { sessionId, cwd }),
      );
    }
    box.write(
      `${box.home}/.acpx/sessions/c3.stream.ndjson`,
      contentOf(samples(box.root).acpx).replace('"c1"', '"c3"'),
    );
    box.write(`${box.home}/.acpx/sessions/c3.json`, {
      schema: 'acpx.session.v1',
      cwd: box.root,
      agent_command: 'session-guard acp -- agent',
    });
    appendLines(`${box.home}/.openclaw/agents/main/sessions/c1.trajectory.jsonl`, {
      traceSchema: 'openclaw-trajectory',
      type: 'session.started',
      sessionId: 'c1',
    });

    expect(await box.cli(['history', 'sync'])).toMatchObject({ code: 0, stderr: '' });
    const taken = history.list(box.guard()).map(({ conversation }) => conversation);
    expect(taken.sort().join(' ')).toBe(
      'acpx-c1 claude-c1 claude-sub claude-tree codex-c1 crow-c1 gemini-c1 openclaw-c1 qwen-c1',
    );
    expect((await history.sync(box.guard(), [`${box.home}/.claude/projects/x/above.jsonl`])).added).toBe(1);
  });

  test.each([true, false])(
    'watch finds a program that is first run later (folders can be watched: %s)',
    async (watchable) => {
      const box = scratch();
      if (!watchable) {
        vi.spyOn(fs, 'watch').mockImplementation(() => {
          throw Object.assign(new Error('ENOSPC: no more watches'), { code: 'ENOSPC' });
        });
      }
      const stopping = new AbortController();
      onTestFinished(() => stopping.abort());
      const watching = watch(box.guard(), [], { signal: stopping.signal });
      for (const sessionId of ['first', 'cleared']) {
        appendLines(
          `${box.home}/.claude/projects/ws/${sessionId}.jsonl`,
          claudeLine('user', sessionId, { sessionId, cwd: box.root }),
        );
        await eventually(() => textsOf(box.guard())).toContain(sessionId);
      }
      appendLines(
        `${box.home}/.claude/projects/ws/first.jsonl`,
        claudeLine('user', 'back', { sessionId: 'first' }),
      );
      await eventually(() => textsOf(box.guard())).toEqual(['first', 'back', 'cleared']);
      stopping.abort();
      await watching;
    },
  );
});

describe('bad input', () => {
  test.each([
    ['notes.md', '# Notes\n', /known format/],
    ['data.jsonl', '{"a":1}\n', /known format/],
    ['image.png', Buffer.from('89504e470d0a1a0a0000', 'hex'), /known format/],
    ['empty.jsonl', '', /empty, cut short/],
    ['half.json', '{\n  "session_id": "c",\n  "conversation_hi', /empty, cut short/],
  ])('%s is an error, alone or in a folder', async (name, content, reason) => {
    const box = scratch();
    box.write(`in/${name}`, content);
    expect((await box.cli(['history', 'import', '--json', `in/${name}`])).json.error).toMatchObject({
      code: 'unsupported',
      message: expect.stringMatching(reason),
    });
    await expect(history.sync(box.guard(), ['in'])).rejects.toMatchObject({ exitCode: 2 });
  });

  test('an import warns of a last line that is cut short, which a sync waits for', async () => {
    const box = scratch();
    const notices = [];
    const guard = box.guard({ onNotice: ({ message }) => notices.push(message) });
    const file = box.write('a.jsonl', jsonl(said('one', 'two')).slice(0, -5));
    await history.sync(guard, [file]);
    expect(notices).toEqual([]);
    history.import(guard, [file]);
    expect(notices).toEqual([expect.stringContaining('1 damaged line')]);
  });

  test('one bad file does not keep the others out', () => {
    const box = scratch();
    const files = [box.write('bad.jsonl', 'junk\n'), appendLines(box.path('a.jsonl'), ...said('one'))];
    expect(() => history.import(box.guard(), files)).toThrow(/bad\.jsonl/);
    expect(textsOf(box.guard())).toEqual(['one']);
  });

  test('watch refuses a missing path, an unknown file and "history": false', async () => {
    const box = scratch();
    await expect(watch(box.guard(), ['nowhere'])).rejects.toMatchObject({ code: 'not-found' });
    await expect(watch(box.guard(), [box.write('a.md', 'text\n')])).rejects.toMatchObject({
      code: 'unsupported',
    });
    await expect(watch(scratch({ config: { history: false } }).guard())).rejects.toThrow(/"history": false/);
  });
});
