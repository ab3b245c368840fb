import { expect, test } from 'vitest';
import { project } from '../protect/team.js';

test.for([{ idleTimeout: 'soon' }, '{ "idleTimeout": '])(
  'work can be recovered under the config %j',
  async (config) => {
    const { box, join } = project();
    await (await join('main')).edit('src/a.ts', 'one', 'uno');
    box.write('.session-guard/config.json', config);
    for (const args of [['status'], ['changes'], ['diff'], ['blame', 'src/a.ts'], ['undo', 'src/a.ts']])
      expect(await box.cli(args)).toMatchObject({
        code: 0,
        stderr: expect.stringContaining('Until that is fixed'),
      });
    expect(box.read('src/a.ts')).toBe('one\ntwo\n');
    expect((await box.cli(['start', 'more'])).code).toBe(2);
  },
);
