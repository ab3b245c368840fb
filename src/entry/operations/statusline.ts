// Shell prompts run this command constantly, so this file should import as little as it can.
import { type Guard, openGuard } from '../../agents/guard.js';
import { STATUS_LINE_HOSTS, titlesOf } from '../../hosts/registry.js';
import { statusline as readStatusline } from '../../insight/statusline.js';
import { asString, isObject, type JsonObject, parseObject } from '../../lib/json.js';
import { statOf } from '../../workspace/files.js';
import type { Io } from '../cli/terminal.js';
import { operation } from '../define.js';

const PAYLOAD_TIMEOUT_MS = 100;
const MAX_PAYLOAD_CHARACTERS = 1024 * 1024;

/** A shell prompt may expand these again, so that a topic would run as a command. Their look-alikes are inert. */
const PROMPT_SPECIALS: Record<string, string> = { $: '＄', '`': 'ˋ', '\\': '＼', '%': '％', '!': 'ǃ' };

export const statusline = operation(readStatusline, {
  name: 'statusline',
  summary: `Print the active session on one line, for ${titlesOf(STATUS_LINE_HOSTS)}'s status line or a shell prompt`,
  examples: ['session-guard statusline', "PS1='$(session-guard statusline) \\$ '"],
  config: 'unchecked',
  fallback: { json: { line: '' } },
  async run({ guard, terminal, directory }) {
    const payload = await readPayload(terminal.io);
    const line = readStatusline(payload && directory === undefined ? guardNamedBy(payload, guard) : guard);
    const text = payload ? line : line.replace(/[$`\\%!]/g, (mark) => PROMPT_SPECIALS[mark] ?? '');
    return { json: { line }, text };
  },
});

function guardNamedBy({ workspace, cwd }: JsonObject, otherwise: Guard): Guard {
  const named = isObject(workspace) ? [workspace.project_dir, workspace.current_dir, cwd] : [cwd];
  const folder = named.map(asString).find((name) => name && statOf(name)?.isDirectory());
  return folder ? openGuard({ cwd: folder, env: otherwise.env }) : otherwise;
}

/** Reads the JSON that Claude Code sends. A terminal is never read, and a silent pipe times out. */
function readPayload(io: Io): Promise<JsonObject | undefined> {
  if (io.isTerminal?.('stdin')) return Promise.resolve(undefined);
  return new Promise((resolve) => {
    let text = '';
    const finish = (payload?: JsonObject): void => {
      clearTimeout(timer);
      io.stdin.destroy();
      resolve(payload);
    };
    // On a busy machine the timer can fall due before input that is already waiting has been polled.
    const timer = setTimeout(() => setImmediate(finish), PAYLOAD_TIMEOUT_MS);
    io.stdin
      .setEncoding('utf8')
      .on('error', () => finish())
      .on('end', finish)
      .on('data', (chunk) => {
        text += chunk;
        const payload = parseObject(text.trimStart());
        if (payload || text.length > MAX_PAYLOAD_CHARACTERS) finish(payload);
      });
  });
}
