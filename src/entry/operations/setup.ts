import { STATUS_LINE_HOSTS, titlesOf, WIRED_HOSTS } from '../../hosts/registry.js';
import * as install from '../../install/operations.js';
import { printable } from '../../lib/text.js';
import { REPORT_FILE } from '../../workspace/layout.js';
import { shownFolder } from '../../workspace/paths.js';
import { command, type Outcome, operation } from '../define.js';
import { callback, flag, option, satisfying, texts } from '../fields.js';

const HOST_NAMES = WIRED_HOSTS.map(({ name }) => name);
const STATUS_LINE = `${titlesOf(STATUS_LINE_HOSTS)}'s status line`;
const SHARING_QUESTION =
  'May an agent read what was said in your other clients? That sends those words to its vendor.';

const dryRun = option('--dry-run', 'print the plan and write nothing');
const flagOrQuestion = satisfying<boolean>('true, false or a function', (value) =>
  ['boolean', 'function'].includes(typeof value),
);

export const init = operation(install.init, {
  name: 'init',
  summary: 'Wire agent clients to the guard',
  examples: [
    'session-guard init',
    'session-guard init --host claude --host codex --dry-run',
    'session-guard init --user',
  ],
  options: {
    hosts: option(
      '--host <name>',
      `one of ${HOST_NAMES.join(', ')} (default: those in use)`,
      texts,
      HOST_NAMES,
    ),
    user: option('--user', 'wire your own settings, for every guarded workspace'),
    replace: option('--replace', 'replace your own commands and skills of the same names, keeping backups'),
    statusLine: option('--statusline', `show the session in ${STATUS_LINE}, if it has none`, flagOrQuestion),
    mcp: option('--mcp', 'also register the read-only MCP server with those clients'),
    shareConversations: option(
      '--share-conversations',
      'let agents read what was said in other clients',
      flagOrQuestion,
    ),
    dryRun,
    offerHost: callback,
  },
  async run({ guard, input, prompt }) {
    const isAgent = guard.actor.kind === 'agent';
    const ask = input.dryRun || isAgent ? undefined : prompt;
    const report = await install.init(guard, {
      ...input,
      statusLine:
        input.statusLine ?? (ask ? () => ask.confirm(`Show the active session in ${STATUS_LINE}?`) : false),
      shareConversations: input.shareConversations ?? (ask && (() => ask.confirm(SHARING_QUESTION))),
      offerHost: ask && (({ title }) => ask.confirm(`${title} is on your PATH, and is not wired. Wire it?`)),
    });
    const notes = [...report.notes];
    if (!isAgent && report.leftAlone.some(({ cause }) => cause === 'rival'))
      notes.unshift(
        'Ours were not installed over your own files. With --replace they are, and yours are kept as backups.',
      );
    return installOutcome(report, `Wiring ${report.hosts.join(', ')} in ${report.base}`, notes);
  },
});

export const uninstall = operation(install.uninstall, {
  name: 'uninstall',
  summary: 'Remove what init added, keeping every session',
  examples: ['session-guard uninstall --dry-run', 'session-guard uninstall --user'],
  config: 'unchecked',
  options: { user: option('--user', 'unwire your own settings'), dryRun },
  print(report, { input }) {
    const left = report.privateData.map(
      ({ path, holds }) => `  ${path.endsWith(REPORT_FILE) ? path : shownFolder(path)}  ${holds}`,
    );
    const notes = left.length > 0 ? ['This private data stays until you delete it:', ...left] : [];
    if (input.user)
      notes.push(
        'Every workspace keeps its own private data. To list it there: session-guard uninstall --dry-run',
      );
    return installOutcome(report, `Unwiring ${report.base}`, notes);
  },
});

export const inspectInstall = operation(install.inspectInstall);

export const pauseHooks = operation(install.pauseHooks, { parameters: { paused: flag } });

const SWITCHES = { off: "Turn this workspace's hooks off on this machine", on: 'Turn the hooks back on' };

for (const [name, summary] of Object.entries(SWITCHES)) {
  command({
    name,
    summary,
    examples: [`session-guard ${name}`],
    config: 'unchecked',
    run({ guard }) {
      const hooksPaused = name === 'off';
      install.pauseHooks(guard, hooksPaused);
      return { json: { hooksPaused }, text: `The hooks are ${name} in this workspace, on this machine.` };
    },
  });
}

/** Exits 1 if a file could not be edited. Leaving a person's own command or skill alone is no failure. */
function installOutcome(report: install.InstallReport, headline: string, notes: string[]): Outcome {
  const { changes, leftAlone, dryRun } = report;
  const failed = leftAlone.some(({ cause }) => cause === 'unfit');
  const lines = [
    headline,
    ...changes.map(
      (change) => `  ${change.action.padEnd(6)}  ${change.path}${'to' in change ? ` to ${change.to}` : ''}`,
    ),
    ...leftAlone.map(({ path, reason }) => `  leave   ${path}, which ${reason}`),
    ...(changes.length === 0 ? ['  Nothing to change.'] : []),
    ...(failed ? ['Not finished: fix what was left, then run this again.'] : []),
    ...notes,
    ...(dryRun ? ['This was a dry run. Nothing was written.'] : []),
  ];
  return { json: report, text: printable(lines.join('\n')), exitCode: failed ? 1 : 0 };
}
