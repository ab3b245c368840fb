import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Guard } from '../agents/guard.js';
import type { ClientHistory } from '../hosts/client.js';
import { historyOf } from '../hosts/histories.js';
import type { HookEvent } from '../hosts/hook-event.js';
import type { ReadState, RecordFormat } from '../hosts/transcript-format.js';
import { timeLeft } from '../lib/caller.js';
import { GuardError } from '../lib/errors.js';
import { isObject, type JsonObject } from '../lib/json.js';
import { statOf, walk } from '../workspace/files.js';
import { excludeTurnsSoFar, hasProxiedTurns, PROXY_RECORDS_VARIABLE } from './exclusions.js';
import { readSource } from './import/read-source.js';
import { describeThread, type ImportOptions, TurnBatcher } from './import/turn-batcher.js';
import { appendBatch } from './journal/append.js';
import type { ConversationInfo } from './journal/types.js';

type Live = NonNullable<ClientHistory['live']>;

/** Copilot CLI writes a batch about every 100 ms. */
const MAX_WAIT_MS = 500;
const POLL_MS = 10;

/** Journals what the agent and its subagents have said since the last call. It reads only what is new. */
export async function captureHistory(guard: Guard, event: HookEvent): Promise<void> {
  const live = historyOf(event.agent.host)?.live;
  if (!live) return;
  const rules: ImportOptions = {
    agent: guard.env.SESSION_GUARD_AGENT || undefined,
    host: event.agent.host,
    isProxied: (info) => Boolean(guard.env[PROXY_RECORDS_VARIABLE]) && hasProxiedTurns(guard.workspace, info),
  };
  if (!guard.config.history)
    return excludeTurnsSoFar(guard, describeAgent(event, live, rules).conversation, true);
  const file = event.transcriptPath && path.resolve(event.cwd, event.transcriptPath);
  if (file && live.writesLate && (event.kind === 'turn-end' || event.kind === 'agent-end'))
    await nextWrite(file);
  const reading = file ? readSource(guard, file, rules) : undefined;
  const sent =
    live.payloadFormat && isObject(event.transcript)
      ? readFromPayload(guard, live.payloadFormat, event.transcript, rules)
      : undefined;
  const info = reading?.last ?? sent ?? describeAgent(event, live, rules);

  const lastReply = 'lastReply' in event ? event.lastReply : undefined;
  const prompted = event.kind === 'prompt';
  // The proxy sees little of a subagent's work, so subagents are still read from their transcripts.
  if (rules.isProxied?.(info)) excludeTurnsSoFar(guard, info.conversation, false);
  else if (lastReply || prompted)
    appendBatch(guard, info, { messages: [], timed: true, lastReply, prompted });
  for (const child of file ? subagentFiles(file, info, live) : []) readSource(guard, child, {});
  if (reading?.verdict !== 'unknown') return;
  const problem = `${file} is in no known format, so only the last reply of each turn is saved.`;
  throw new GuardError('unsupported', problem);
}

/** Waits until an existing file is written again, or for so long that the client must have written it already. */
async function nextWrite(file: string): Promise<void> {
  const modified = (): number | undefined => statOf(file)?.mtimeMs;
  const [before, until] = [modified(), performance.now() + timeLeft(MAX_WAIT_MS)];
  while (before !== undefined && modified() === before && performance.now() < until) await sleep(POLL_MS);
}

function readFromPayload(
  guard: Guard,
  format: RecordFormat,
  transcript: JsonObject,
  rules: ImportOptions,
): ConversationInfo | undefined {
  const state: ReadState = {};
  const turns = format.read(transcript, state, '');
  if (!state.id) return undefined;
  const info = describeThread(format.source, state, rules.agent);
  const batcher = new TurnBatcher(guard, rules, format.timed, guard.now());
  for (const turn of turns) batcher.add(info, turn);
  batcher.flush();
  return info;
}

/** The conversation that the transcript will turn out to be, while the client has yet to write it. */
function describeAgent(event: HookEvent, live: Live, rules: ImportOptions): ConversationInfo {
  const { agent, cwd, transcriptPath = '' } = event;
  const own = (id: string | undefined): string | undefined =>
    id?.startsWith(`${agent.host}-`) ? id.slice(agent.host.length + 1) : undefined;
  // Under `exec` the agent goes by the name that it was given, and the client's id is only in the file's name.
  const inPath = live.idsInPath?.(transcriptPath);
  const id = own(agent.id) ?? inPath?.id ?? agent.id;
  const parent = own(agent.parent) ?? inPath?.parent;
  return describeThread(agent.host, { id, parent, label: agent.label, cwd }, rules.agent);
}

function subagentFiles(transcript: string, info: ConversationInfo, { subagentFolder }: Live): string[] {
  const { conversation, source, parent } = info;
  const id = path.basename(conversation.slice(source.length + 1));
  if (!subagentFolder || parent || id === '' || id.startsWith('.')) return [];
  const files = [...walk(path.join(path.dirname(transcript), subagentFolder(id)))];
  return files.filter(({ name }) => name.endsWith('.jsonl')).map((entry) => entry.path);
}
