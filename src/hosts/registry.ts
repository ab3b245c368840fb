import { acpx } from './acpx/index.js';
import { adapterOf } from './adapter.js';
import { claude } from './claude/index.js';
import type { Client } from './client.js';
import { codex } from './codex/index.js';
import { copilot } from './copilot/index.js';
import { crow } from './crow/index.js';
import { cursor } from './cursor/index.js';
import { gemini } from './gemini/index.js';
import { hermes } from './hermes/index.js';
import type { HostAdapter, Scope, WiredHost } from './host.js';
import { openclaw } from './openclaw/index.js';
import { opencode } from './opencode/index.js';
import { pi } from './pi/index.js';
import { qwen } from './qwen/index.js';
import { vscode } from './vscode/index.js';

/** Every client that the guard knows, in the order in which lists show them. Other features reach one only from here. */
export const CLIENTS: readonly Client[] = [
  claude,
  codex,
  gemini,
  opencode,
  copilot,
  openclaw,
  acpx,
  crow,
  hermes,
  cursor,
  qwen,
  pi,
  vscode,
];

/** The adapters of the clients that run our hooks. */
export const HOSTS: readonly HostAdapter[] = CLIENTS.flatMap(({ hooks, ...client }) =>
  hooks ? adapterOf({ ...client, hooks }) : [],
);

/** Those that `init` can wire. It chooses the first where it finds no sign of any. */
export const WIRED_HOSTS = HOSTS.filter((host): host is WiredHost => host.wiring !== undefined);

export const STATUS_LINE_HOSTS = WIRED_HOSTS.filter(({ wiring }) => wiring.statusLine);

/** Environment variables that show a shell to be an agent's. Several clients set `AI_AGENT`, and `exec` sets ours. */
export const AGENT_MARKERS: readonly string[] = [
  ...CLIENTS.flatMap(({ markers = [] }) => markers),
  'AI_AGENT',
  'SESSION_GUARD_AGENT',
];

/** The clients' titles, for a sentence. */
export function titlesOf(hosts: readonly Client[]): string {
  return hosts.map(({ title }) => title).join(' or ');
}

/** The files that connect the clients to the guard: the person's settings with our hooks, or files wholly ours. */
export function wiringFiles(scope: Scope): { kind: 'hooks' | 'file'; file: string }[] {
  return WIRED_HOSTS.flatMap(({ wiring: { files, entry, commands } }) => [
    ...files[scope].map((file) => ({ kind: entry ? 'hooks' : 'file', file }) as const),
    ...(commands?.all() ?? []).map(({ file }) => ({ kind: 'file', file }) as const),
  ]);
}
