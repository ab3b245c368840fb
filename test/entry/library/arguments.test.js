import { expect, test } from 'vitest';
import { definedTools } from '../../../src/entry/define.js';
import * as library from '../../../src/index.js';
import { scratch } from '../../support/scratch.js';

const { GuardError, history, ...rest } = library;
const FUNCTIONS = Object.entries({ ...rest, ...history }).filter(([, value]) => typeof value === 'function');
const failureOf = async (call) => {
  try {
    await call();
  } catch (error) {
    return error;
  }
};

test.each(FUNCTIONS)('%s names a first argument of the wrong type', async (_name, run) => {
  const error = await failureOf(() => run(7));
  expect(error).toBeInstanceOf(GuardError);
  expect(error).toMatchObject({ code: 'usage', message: expect.stringContaining('but is a number') });
});

test('no later argument of the wrong type raises anything but a GuardError', async () => {
  const box = scratch();
  await box.start();
  const lasting = ['watch', 'follow'];
  for (const [name, run] of FUNCTIONS.filter(([name]) => !lasting.includes(name))) {
    for (const args of [[7], [Symbol.iterator], [[7]], ['x', 7], [['x'], 7], ['x', [null]]]) {
      const error = await failureOf(() => run(box.guard(), ...args));
      if (error) expect(error, `${name}: ${error.stack}`).toBeInstanceOf(GuardError);
    }
  }
});

test.each([
  ['claim', ['src/a'], 'globs must be an array, but is a string.'],
  ['claim', [['a'], { reason: 7 }], 'options.reason must be a string, but is a number.'],
  ['closeout', ['an-id'], 'options must be an object, but is a string.'],
  ['next', ['x', { promote: [{}] }], 'options.promote[0].artifact must be a string, but is undefined.'],
  ['merge', ['x', { dryRun: 'no' }], 'options.dryRun must be true or false, but is a string.'],
  ['watch', ['x'], 'paths must be an array, but is a string.'],
])('%s rejects %j and changes nothing', async (name, args, message) => {
  const box = scratch();
  await box.start();
  const before = box.snapshot();
  await expect(rest[name](box.guard(), ...args)).rejects.toMatchObject({ code: 'usage', message });
  expect(box.snapshot()).toEqual(before);
});

test('null stands for an argument or option that is left out', async () => {
  const box = scratch();
  const id = await box.start();
  expect(library.show(box.guard(), null).session.id).toBe(id);
  expect((await library.closeout(box.guard(), { id: null, summary: null })).ended).toBe(true);
});

test('a bad value in the config stops neither the function nor the tool that gets work back', async () => {
  const box = scratch();
  const id = await box.start();
  box.write('.session-guard/config.json', '{ "idleTimeout": "soon" }');
  const notices = [];
  const guard = box.guard({ onNotice: ({ message }) => notices.push(message) });
  expect(library.status(guard).active.id).toBe(id);
  expect(notices).toEqual([expect.stringContaining('idleTimeout')]);
  expect(definedTools.get('status').run(guard, {}).active.session_id).toBe(id);
  await expect(library.ensure(guard)).rejects.toMatchObject({ code: 'bad-config' });
});
