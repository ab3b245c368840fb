import path from 'node:path';
import type { Guard } from '../agents/guard.js';
import type { HookEvent } from '../hosts/hook-event.js';
import { opencode } from '../hosts/opencode/transcript.js';
import type { ReadState } from '../hosts/transcript-format.js';
import { GuardError } from '../lib/errors.js';
import { isObject, type JsonObject } from '../lib/json.js';
import { walk } from '../workspace/files.js';
import { describeThread, Intake, type ReadRules } from './import/intake.js';
import { readSource } from './import/read-source.js';
import { appendBatch } from './journal/append.js';
import type { ConversationInfo } from './journal/types.js';

const HOSTS_WITH_TRANSCRIPTS = ['claude', 'codex', 'gemini', 'opencode'];

/** Journals what the agent and its subagents have said since the last call. It reads only what is new. */
export async function captureHistory(guard: Guard, event: HookEvent): Promise<void> {
  if (!guard.config.history || !HOSTS_WITH_TRANSCRIPTS.includes(event.agent.host)) return;
  const rules = { agent: guard.env.SESSION_GUARD_AGENT || undefined };
  const file = event.transcriptPath && path.resolve(event.cwd, event.transcriptPath);
  const reading = file ? readSource(guard, file, rules) : undefined;
  const handed = isObject(event.transcript) ? takeHanded(guard, event.transcript, rules) : undefined;
  const info = reading?.last ?? handed ?? describeAgent(event, rules);

  const lastReply = 'lastReply' in event ? event.lastReply : undefined;
  const prompted = event.kind === 'prompt';
  if (lastReply || prompted) appendBatch(guard, info, { messages: [], timed: true, lastReply, prompted });
  for (const child of file ? subagentFiles(file, info) : []) readSource(guard, child, {});
  if (reading?.verdict === 'unknown') {
    throw new GuardError(
      'unsupported',
      `${file} is in no known format, so only the last reply of each turn is saved.`,
    );
  }
}

/** OpenCode keeps its conversations in a database, so its plugin hands them over. */
function takeHanded(
  guard: Guard,
  transcript: JsonObject,
  { agent }: ReadRules,
): ConversationInfo | undefined {
  const state: ReadState = {};
  const turns = opencode.read(transcript, state, '');
  if (!state.id) return undefined;
  const info = describeThread(opencode.source, state, agent);
  const intake = new Intake(guard, opencode.timed, guard.now());
  for (const turn of turns) intake.add(info, turn);
  intake.flush();
  return info;
}

/** The conversation that the transcript will turn out to be, while the host has yet to write it. */
function describeAgent({ agent, cwd, transcriptPath = '' }: HookEvent, rules: ReadRules): ConversationInfo {
  const own = (id: string | undefined): string | undefined =>
    id?.startsWith(`${agent.host}-`) ? id.slice(agent.host.length + 1) : undefined;
  // Under `exec` the agent goes by the name that it was given, and the host's id is only in the file's name.
  const id = own(agent.id) ?? /([\da-f-]{36})\.jsonl$/.exec(transcriptPath)?.[1] ?? agent.id;
  const parent = own(agent.parent) ?? /([^\\/]+)[\\/]subagents[\\/]/.exec(transcriptPath)?.[1];
  return describeThread(agent.host, { id, parent, label: agent.label, cwd }, rules.agent);
}

/** Gemini has no event for a subagent's end, and Claude Code may write a subagent's last lines after it. */
function subagentFiles(transcript: string, { conversation, source, parent }: ConversationInfo): string[] {
  const id = path.basename(conversation.slice(source.length + 1));
  if (parent || id === '' || id.startsWith('.')) return [];
  const files = [...walk(path.join(path.dirname(transcript), id, source === 'claude' ? 'subagents' : ''))];
  return files.filter(({ name }) => name.endsWith('.jsonl')).map((entry) => entry.path);
}
