import type { Guard } from '../../agents/guard.js';
import * as claims from '../../claims/operations.js';
import type { Claim } from '../../claims/rules.js';
import { GuardError } from '../../lib/errors.js';
import { named, oneLine, printable } from '../../lib/text.js';
import { formatDuration } from '../../lib/time.js';
import { closeIfIdle } from '../../lifecycle/idle.js';
import { type Explanation, explain as explainWrite } from '../../writes/explain.js';
import { preWrite as pathToWrite } from '../../writes/pre-write.js';
import { promote as promoteArtifact } from '../../writes/promote.js';
import { table } from '../cli/views/layout.js';
import { operation } from '../define.js';
import { argument, option, text, texts } from '../fields.js';

export const explain = operation(explainWrite, {
  name: 'explain',
  summary: "Say what would happen to an agent's write or shell command, and by which rule",
  examples: [
    'session-guard explain sessions/current/notes.md',
    'session-guard explain --shell "rm -rf sessions"',
  ],
  parameters: { path: text },
  options: { subagent: option('--subagent', "judge it as a subagent's") },
  fields: {
    path: argument('[path]', text),
    shell: option('--shell <command>', 'judge a shell command instead of a path'),
  },
  async run({ guard, input: { path, shell, subagent } }) {
    if ((path === undefined) === (shell === undefined))
      throw new GuardError('usage', 'Give either a path or --shell <command>.');
    const explanation =
      path === undefined
        ? await (await import('../../protect/explain.js')).explainShell(guard, shell ?? '', { subagent })
        : explainWrite(guard, path, { subagent });
    return { json: explanation, text: explanationText(explanation) };
  },
});

export const preWrite = operation(pathToWrite, {
  name: 'pre-write',
  summary: 'Print the path that a script should write to, or exit 1 if the write is refused',
  examples: ['file=$(session-guard pre-write artifacts/report.md) && echo done > "$file"'],
  parameters: { path: argument('<path>', text) },
  print(path, { input: { path: requested }, terminal }) {
    const controls = (name: string): number => name.split('\n').length + printable(name).length - name.length;
    // Control characters in a folder name that the caller did not choose could forge a line or an escape code.
    if (!terminal.json && controls(path) > controls(requested)) {
      throw new GuardError('not-allowed', `The path has control characters in it: ${named(path)}`, {
        hints: ['Rename that folder, or ask with --json.'],
      });
    }
    // A script needs the path exactly; only a terminal needs it made safe.
    const shown = terminal.io.isTerminal?.('stdout') ? printable(path) : path;
    return { json: { path, redirected: path !== requested }, text: shown };
  },
});

export const promote = operation(promoteArtifact, {
  name: 'promote',
  summary: 'Copy an artifact into the project, without overwriting a file',
  examples: ['session-guard promote docs/design.md', 'session-guard promote code/parser.ts src/'],
  parameters: { artifact: argument('<artifact>', text), destination: argument('[dest]', text) },
  print: (copy) => ({ json: copy, text: `Copied ${named(copy.from)} to ${named(copy.to)}` }),
});

/** An idle session is closed first, or the claim would count as activity and keep it open. */
async function claimPaths(
  guard: Guard,
  globs: string[],
  options: claims.ClaimOptions = {},
): Promise<Claim[]> {
  const take = claims.prepareClaims(guard, globs, options);
  await closeIfIdle(guard);
  return take();
}

export const claim = operation(claimPaths, {
  name: 'claim',
  summary: 'Keep other agents from writing these paths for a while',
  examples: ["session-guard claim 'src/auth/**' --ttl 1h --reason 'moving to tokens'"],
  parameters: { globs: argument('<glob...>', texts) },
  options: {
    ttl: option('--ttl <duration>', 'how long the claim lasts; 30m by default'),
    reason: option('--reason <text>', 'the reason to give an agent that is refused'),
  },
  print(granted) {
    const lines = granted.map(
      ({ glob, holder, expiresAt }) =>
        `Claimed ${oneLine(glob, 200)} for ${oneLine(holder)} until ${expiresAt}`,
    );
    return { json: { claims: granted }, text: lines.join('\n') };
  },
});

export const release = operation(claims.release, {
  name: 'release',
  summary: "Release these claims, or all of the caller's own",
  examples: ['session-guard release', "session-guard release 'src/auth/**'"],
  parameters: { globs: argument('[glob...]', texts) },
  print(released) {
    const lines = released.map(({ glob }) => `Released ${oneLine(glob, 200)}`);
    return { json: { released }, text: lines.join('\n') || 'You hold no such claim.' };
  },
});

export const listClaims = operation(claims.listClaims, {
  name: 'claims',
  summary: 'List the claims in force',
  examples: ['session-guard claims'],
  print(held, { guard }) {
    const rows = held.map(({ glob, holder, expiresAt, reason = '' }) => [
      oneLine(glob),
      oneLine(holder),
      `${formatDuration(Date.parse(expiresAt) - guard.now().getTime())} left`,
      oneLine(reason),
    ]);
    return { json: { claims: held }, text: table(rows) || 'Nothing is claimed.' };
  },
});

function explanationText({ decision, rule, reason, path, to }: Explanation): string {
  return [
    `${decision}${path ? `: ${named(path)}` : ''}`,
    ...(to ? [`  to:   ${named(to)}`] : []),
    `  rule: ${rule}. ${printable(reason)}`,
  ].join('\n');
}
