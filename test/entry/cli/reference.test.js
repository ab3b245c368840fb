import fs from 'node:fs';
import { expect, test } from 'vitest';
import { CATALOG, loadAllCommands } from '../../../src/entry/catalog.js';
import { COMMON_FIELDS, helpOf, syntaxOf, usageOf } from '../../../src/entry/cli/syntax.js';
import { definedCommands } from '../../../src/entry/define.js';
import { GuardError } from '../../../src/lib/errors.js';
import { PACKAGE } from '../../support/scratch.js';

const commands = await loadAllCommands();

const EXITS = [
  [0, 'Done', []],
  [
    1,
    'Refused: blocked, declined, or problems found',
    ['session-active', 'several-active', 'not-allowed', 'declined', 'consent-void', 'conflict'],
  ],
  [2, 'Bad usage or config', ['usage', 'bad-config', 'not-found', 'too-large', 'unsupported']],
  [3, 'No active session', ['no-active-session']],
  [4, 'Damaged state, or an I/O failure', ['damaged', 'newer-format', 'io', 'internal']],
  [130, 'Interrupted', ['interrupted']],
];

const code = (text) => `\`${text}\``;
const prose = (text) => text.replace(/[<*]/g, '\\$&');

/** Padded as the formatter pads it, or each would undo the other's work. */
function table(head, rows) {
  const cells = [head, ...rows].map((row) => row.map((cell) => String(cell).replaceAll('|', '\\|')));
  const widths = head.map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  const rule = widths.map((width) => '-'.repeat(width));
  return cells.toSpliced(1, 0, rule).map(line).join('\n');
}

function optionItems(fields) {
  return syntaxOf(fields).options.map((option) => `- ${code(option.notation)}: ${prose(helpOf(option))}`);
}

function entry(command) {
  const options = optionItems(command.fields).map((item) => `  ${item}`);
  return [`- **${code(usageOf(command))}**: ${prose(command.summary)}.`, ...options];
}

function reference() {
  const exits = EXITS.map(([exit, meaning, codes]) => [exit, meaning, codes.map(code).join(', ')]);
  const parts = [
    '# Commands',
    '<!-- Generated from src/entry/operations/. To refresh: npx vitest run test/entry/cli/reference.test.js -u -->',
    'Run each as `session-guard <command>`; `session-guard help <command>` has examples. `session-start` and `session-closeout` are executables too. A session id may be given as a unique part of it. Every command takes these options:',
    optionItems(COMMON_FIELDS).join('\n'),
    '## Exit codes',
    'Under `--json` a failure is `{"ok":false,"error":{"code","message","hints"}}`. `exec` passes on the exit code of the program that it ran.',
    table(['Exit code', 'Meaning', '`error.code`'], exits),
    ...Object.entries(CATALOG).flatMap(([heading, section]) => [
      `## ${heading}`,
      commands
        .filter(({ name }) => name in section)
        .flatMap(entry)
        .join('\n'),
    ]),
  ];
  return `${parts.join('\n\n')}\n`;
}

test('docs/reference/commands.md is what the definitions say', async () => {
  await expect(reference()).toMatchFileSnapshot('../../../docs/reference/commands.md');
});

test("the hook's parser knows which options take a value", async () => {
  const options = [{ fields: COMMON_FIELDS }, ...commands].flatMap(({ fields }) => syntaxOf(fields).options);
  const namesOf = ({ names }) =>
    names
      .toReversed()
      .join('/')
      .replace(/(?<=^|\/)-+/g, '');
  const valued = new Set(options.filter(({ notation }) => notation.endsWith('>')).map(namesOf));
  // It has one list for all commands, so a name cannot be a flag in one and take a value in another.
  expect(options.filter((option) => !option.placeholder && valued.has(namesOf(option)))).toEqual([]);
  const file = `${PACKAGE}/src/writes/guard-command.ts`;
  const line = `const VALUE_OPTIONS =\n  '${[...valued].sort().join(' ')}';`;
  await expect(
    fs.readFileSync(file, 'utf8').replace(/const VALUE_OPTIONS =[^;]*;/, line),
  ).toMatchFileSnapshot(file);
});

test('the table of exit codes is true', () => {
  for (const [exit, , codes] of EXITS)
    for (const name of codes) expect([name, new GuardError(name, '').exitCode]).toEqual([name, exit]);
});

test('the catalog lists exactly the commands that are defined', () => {
  expect(Object.values(CATALOG).flatMap(Object.keys).sort()).toEqual([...definedCommands.keys()].sort());
});
