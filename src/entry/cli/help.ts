import { COMMON_OPTIONS } from './command.js';
import { COMMANDS, DAILY } from './commands/index.js';
import { table } from './output.js';

/** What `session-guard --help` prints: the commands of daily use in full, and the others by name. */
export function overview(): string {
  const all = Object.values(COMMANDS).flat();
  const daily = DAILY.flatMap((name) => all.filter((command) => command.name === name)).map((command) => [
    `${command.name} ${('args' in command && command.args) || ''}`,
    command.summary,
  ]);
  const others = Object.entries(COMMANDS)
    .map(([heading, commands]) => [
      heading,
      commands.flatMap(({ name }) => (DAILY.includes(name) ? [] : name)).join(', '),
    ])
    .filter(([, names]) => names);
  const options = COMMON_OPTIONS.map(({ flags, description }) => [flags, description]);
  return [
    'Usage: session-guard <command> [options]\n',
    section('Daily use:', daily),
    section('More commands:', others),
    section('Options:', [...options, ['-V, --version', 'print the version']]),
    "For a command's options and examples: session-guard help <command>\n",
  ].join('\n');
}

function section(heading: string, rows: string[][]): string {
  return `${heading}\n${table(rows).replace(/^/gm, '  ')}\n`;
}
