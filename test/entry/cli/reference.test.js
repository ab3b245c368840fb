import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test, vi } from 'vitest';
import { GuardError } from '../../../src/lib/errors.js';

// Each file is loaded afresh and in turn, to learn which commands it defines.
vi.resetModules();
const { FILES } = await import('../../../src/entry/catalog.js');
const { COMMON_FIELDS, helpOf, syntaxOf, usageOf } = await import('../../../src/entry/cli/syntax.js');
const { definedCommands } = await import('../../../src/entry/define.js');
const files = [];
for (const [key, { heading, load }] of Object.entries(FILES)) {
  const earlier = definedCommands.size;
  await load();
  files.push({ key, heading, commands: [...definedCommands.values()].slice(earlier) });
}
const commands = [...definedCommands.values()];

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

/** Options that mean the same in three commands or more are explained once. */
const SHARED = commands
  .flatMap(({ fields }) => optionItems(fields))
  .filter((item, index, all) => all.slice(0, index).filter((earlier) => earlier === item).length === 2);

function entry(command) {
  const items = optionItems(command.fields);
  const shared = items.filter((item) => SHARED.includes(item)).map((item) => code(/--[\w-]+/.exec(item)[0]));
  const own = items.filter((item) => !SHARED.includes(item)).map((item) => `  ${item}`);
  const takes = shared.length > 0 ? ` Takes ${shared.join(', ')}.` : '';
  return [`- **${code(usageOf(command))}**: ${prose(command.summary)}.${takes}`, ...own];
}

function reference() {
  const exits = EXITS.map(([exit, meaning, codes]) => [exit, meaning, codes.map(code).join(', ')]);
  const parts = [
    '# Commands',
    '<!-- Generated from src/entry/operations/. To refresh: npx vitest run test/entry/cli/reference.test.js -u -->',
    'Run each as `session-guard <command>`; `session-guard help <command>` has examples. `session-start` and `session-closeout` are executables too. A session id may be given as a unique part of it. Every command takes these options:',
    optionItems(COMMON_FIELDS).join('\n'),
    'Several commands take these:',
    SHARED.join('\n'),
    '## Exit codes',
    'Under `--json` a failure is `{"ok":false,"error":{"code","message","hints"}}`. `exec` passes on the exit code of the program that it ran.',
    table(['Exit code', 'Meaning', '`error.code`'], exits),
    ...[...new Set(files.map(({ heading }) => heading))].flatMap((heading) => [
      `## ${heading}`,
      files
        .filter((file) => file.heading === heading)
        .flatMap((file) => file.commands.flatMap(entry))
        .join('\n'),
    ]),
  ];
  return `${parts.join('\n\n')}\n`;
}

/** Checks one generated declaration in a source file. `-u` rewrites it. */
async function expectDeclaration(name, pattern, text) {
  const file = fileURLToPath(new URL(`../../../${name}`, import.meta.url));
  await expect(fs.readFileSync(file, 'utf8').replace(pattern, text)).toMatchFileSnapshot(file);
}

test('the catalog knows which file defines each command', async () => {
  const lines = files.map(
    (file) => `  ${file.key}: [${file.commands.map(({ name }) => `'${name}'`).join(', ')}],\n`,
  );
  await expectDeclaration('src/entry/catalog.ts', /(?<=const COMMANDS_IN.*\n)[^}]*/, lines.join(''));
});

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
  const line = `const VALUE_OPTIONS =\n  '${[...valued].sort().join(' ')}';`;
  await expectDeclaration('src/writes/guard-command.ts', /const VALUE_OPTIONS =[^;]*;/, line);
});

test('the table of exit codes is true', () => {
  for (const [exit, , codes] of EXITS)
    for (const name of codes) expect([name, new GuardError(name, '').exitCode]).toEqual([name, exit]);
});
