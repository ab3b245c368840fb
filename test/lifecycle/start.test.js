import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { scratch } from '../support/scratch.js';

describe('a second start', () => {
  test.each(['session-start second', 'session-start --force second', 'yes | session-start --force second'])(
    'is refused at once with no terminal: %s',
    async (line) => {
      const box = scratch();
      const first = await box.start();
      const { code, stderr } = await box.sh(line);
      expect(code).toBe(1);
      expect(stderr).toMatch(
        new RegExp(`Active: +${first}.*Attempted: second.*Use the.*Close it out.*Force`, 's'),
      );
      expect(box.sessionIds()).toEqual([first]);
    },
  );
});

describe('a topic', () => {
  test.each(["it's", '$(touch x)', '../x', '日本語', '🎉🎉', 'x'.repeat(5000), '--force', 'a\x1b[2Jb\nc'])(
    'is kept as typed, with a safe id: %#',
    async (topic) => {
      const box = scratch();
      const id = (await box.cli(['start', '--json', '--', topic])).json.session.session_id;
      expect(id).toMatch(/^session-\d{8}-\d{6}-[a-z0-9][a-z0-9-]{0,47}$/);
      expect(box.readJson(`sessions/${id}/metadata.json`).topic).toBe(topic);
      expect(fs.readdirSync(box.root)).toEqual(['.session-guard', 'sessions']);
      for (const command of ['status', 'list', 'show'])
        expect((await box.cli([command])).stdout).not.toContain('\x1b');
    },
  );

  test.each([[[]], [['']], [['  ']]])('that is empty is a usage error: %j', async (args) => {
    const box = scratch();
    const { code, json } = await box.run('session-start', ['--json', ...args]);
    expect([code, json.ok, json.error.code]).toEqual([2, false, 'usage']);
    expect(box.snapshot()).toEqual({});
  });
});
