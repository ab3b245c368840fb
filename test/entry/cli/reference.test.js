import { expect, test } from 'vitest';
import { COMMON_OPTIONS } from '../../../src/entry/cli/command.js';
import { COMMANDS } from '../../../src/entry/cli/commands/index.js';
import { GuardError } from '../../../src/lib/errors.js';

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

function optionItem({ flags, description, repeatable }) {
  const repeats = repeatable && !description.includes('may be repeated');
  return `- ${code(flags)}: ${prose(description)}${repeats ? '; may be repeated' : ''}`;
}

/** The commands that can be run, each under its full name. */
function leaves(commands, prefix = '') {
  return commands.flatMap((command) =>
    command.subcommands
      ? leaves(command.subcommands, `${prefix}${command.name} `)
      : { ...command, name: prefix + command.name },
  );
}

function entry({ name, args, summary, options = [] }) {
  const usage = [name, args].filter(Boolean).join(' ');
  return [`- **${code(usage)}**: ${prose(summary)}.`, ...options.map((option) => `  ${optionItem(option)}`)];
}

function reference() {
  const exits = EXITS.map(([exit, meaning, codes]) => [exit, meaning, codes.map(code).join(', ')]);
  const parts = [
    '# Commands',
    '<!-- Generated from the command specs. To refresh: npx vitest run -u test/entry/cli/reference.test.js -->',
    'Run each as `session-guard <command>`; `session-guard help <command>` has examples. `session-start` and `session-closeout` are executables too. A session id may be given as a unique part of it. Every command takes these options:',
    COMMON_OPTIONS.map(optionItem).join('\n'),
    '## Exit codes',
    'Under `--json` a failure is `{"ok":false,"error":{"code","message","hints"}}`. `exec` passes on the exit code of the program that it ran.',
    table(['Exit code', 'Meaning', '`error.code`'], exits),
    ...Object.entries(COMMANDS).flatMap(([heading, commands]) => [
      `## ${heading}`,
      leaves(commands).flatMap(entry).join('\n'),
    ]),
  ];
  return `${parts.join('\n\n')}\n`;
}

test('docs/reference/commands.md is what the command specs say', async () => {
  await expect(reference()).toMatchFileSnapshot('../../../docs/reference/commands.md');
});

test('the table of exit codes is true', () => {
  for (const [exit, , codes] of EXITS)
    for (const name of codes) expect([name, new GuardError(name, '').exitCode]).toEqual([name, exit]);
});

test('every command has an example', () => {
  const bare = leaves(Object.values(COMMANDS).flat()).filter(({ examples }) => examples.length === 0);
  expect(bare).toEqual([]);
});
