import { expect, test } from 'vitest';
import { loadAllCommands } from '../../../src/entry/catalog.js';
import { parseCommandLine } from '../../../src/entry/cli/parser.js';
import { syntaxOf, takesList } from '../../../src/entry/cli/syntax.js';
import { isAdministrative, parseGuardCommand } from '../../../src/writes/guard-command.js';
import { project } from '../../changes/engine.js';
import { scratch } from '../../support/scratch.js';

test('every option that takes one value refuses a second, and runs nothing', async () => {
  const box = scratch();
  for (const { name, fields } of await loadAllCommands()) {
    const syntax = syntaxOf(fields);
    const operands = syntax.arguments.map(() => 'x');
    for (const { names } of syntax.options.filter((option) => option.placeholder && !takesList(option))) {
      const flag = names.at(-1);
      const { code, stderr } = await box.cli([...name.split(' '), flag, '1', flag, '2', ...operands]);
      expect([code, stderr], name).toEqual([
        2,
        `session-guard: ${flag} takes one value, but was given "1" and "2".\n`,
      ]);
    }
  }
  expect((await box.cli(['-C', 'a', 'history', 'list', '-C', 'b'])).stderr).toContain('takes one value');
  expect((await box.cli(['-C', '.', 'history', 'list', '-C', '.'])).code).toBe(0);
  expect(box.snapshot()).toEqual({});
});

test('undo takes back every change that it is given', async () => {
  const { box, agent } = project({ 'a.js': 'a\n', 'b.js': 'b\n' });
  agent('test-ann').run('echo more >>a.js');
  agent('test-bob').run('echo more >>b.js');
  const { changes } = (await box.cli(['changes', '--agent', 'ann', '--agent', 'bob', '--json'])).json;
  await box.cli(['undo', ...changes.flatMap(({ id }) => ['--change', id])]);
  expect([box.read('a.js'), box.read('b.js')]).toEqual(['a\n', 'b\n']);
});

test.each([
  [['recall', 'otters', '--limit', 'few'], '--limit must be a whole number above 0, but is "few".'],
  [['history', 'search', 'otters', '--limit=0'], '--limit must be a whole number above 0, but is "0".'],
  [
    ['recall', 'otters', '--role', 'robot'],
    '--role must be one of user, assistant, tool, system, but is "robot".',
  ],
])('%j names the option and its value', async (args, message) => {
  expect((await scratch().cli([...args, '--json'])).json.error).toMatchObject({ code: 'usage', message });
});

test.each([
  ['history --no-color forget --conversation --dry-run', true],
  ['history forget --conversation --help', true],
  ['changes --agent --dry-run --forget', true],
  ['-C sink -C=x sink enable', true],
  ['history forget --dry-run --conversation abc', false],
  ['restore x -h', false],
])('the hook reads `%s` as the CLI does', (line, expected) => {
  expect(isAdministrative(parseGuardCommand(line.split(' ')))).toBe(expected);
});

test('the hook and the CLI agree on every option, also when its value looks like another', async () => {
  let compared = 0;
  for (const command of (await loadAllCommands()).filter(({ passThrough }) => !passThrough)) {
    const { options, arguments: operands } = syntaxOf(command.fields);
    const words = [...command.name.split(' '), ...operands.map(() => 'x')];
    for (const { names, notation, field } of options) {
      // Only free text can be given a value that looks like an option.
      const takesText = ['--help', ['--help']].some((value) => field.safeParse(value).success);
      if (notation.endsWith(']') || (notation.endsWith('>') && !takesText)) continue;
      for (const name of names) {
        const argv = ['-C', '--dry-run', ...words, name, ...(takesText ? ['--help'] : [])];
        const { common } = await parseCommandLine(argv, undefined, command);
        const read = parseGuardCommand(argv);
        expect([[read.verb, ...read.operands], read.directory], argv.join(' ')).toEqual([
          words,
          common.directory,
        ]);
        expect([...read.flags], argv.join(' ')).toEqual(['directory', expect.not.stringMatching(/^help$/)]);
        compared++;
      }
    }
  }
  expect(compared).toBeGreaterThan(70);
});
