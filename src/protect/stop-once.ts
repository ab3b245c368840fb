// To stop a call once: ask the person where the client can, and otherwise refuse it and let a repeat pass.
import path from 'node:path';
import { readAgent } from '../agents/presence.js';
import { isFromFailedAttempt } from '../lib/caller.js';
import { isStateReadOnly, readNote, statOf, writeNote } from '../workspace/files.js';
import { quickHash } from '../workspace/paths.js';
import type { CallContext } from '../writes/call-context.js';
import { lineageOf } from './rules/owners.js';
import { isRepeat, type StopNote } from './rules/table.js';

/** Why a call may not go ahead as it is. */
export interface Stop {
  rule: string;
  path?: string;
  /** For the agent. */
  message: string;
  /** Set if the person is to be asked. The message then says what to do if they decline. */
  question?: string;
}

/** One reason to stop a call. */
export interface Concern {
  rule: string;
  /** What would happen, such as "`git clean` would delete …". */
  harm: string;
  /** What the agent can do in its place. */
  wayOut?: string;
  /** One of the files, for the session's log. */
  path?: string;
  /** Keys for what is at risk. A retry passes if an earlier stop covered them all. Without any, no retry passes. */
  files?: string[];
  /** Nothing could bring the files back. Agents retry unprompted, so a repeat must wait for the person's next prompt. */
  noWayBack?: boolean;
  /** The agent can put this right by itself, so the person is not asked. */
  neverAsk?: boolean;
}

function noteFile({ guard, agent }: CallContext, { rule }: Concern, name: string): string {
  return path.join(guard.workspace.state, 'shown', quickHash(JSON.stringify([agent.id, rule, name])));
}

/** A subagent's turn is that of the conversation in which the person types. */
function turnOf({ guard, agent }: CallContext): number {
  const find = (id: string): ReturnType<typeof readAgent> => readAgent(guard.workspace, id);
  return find(lineageOf(agent.id, agent.parent, find).at(-1) ?? agent.id)?.prompts ?? 0;
}

/** Whether the call repeats one that was stopped for this concern, and may now pass. */
function mayRepeat(callContext: CallContext, concern: Concern): boolean {
  const { files = [], noWayBack } = concern;
  if (files.length === 0) return false;
  const turn = turnOf(callContext);
  return files.every((name) => {
    const file = noteFile(callContext, concern, name);
    // A refusal that never reached the agent told it nothing.
    return isRepeat(readNote<StopNote>(file), turn, noWayBack) && !isFromFailedAttempt(statOf(file)?.mtimeMs);
  });
}

/**
 * Stops the call for those concerns that it has not already been stopped for. Asking the person leaves no note, so
 * after a No the question is asked again.
 */
export function stopOnce(callContext: CallContext, all: Concern[], canAsk: boolean): Stop | undefined {
  const open = all.filter((concern) => !mayRepeat(callContext, concern));
  const unasked = open.filter(({ neverAsk }) => neverAsk);
  const asks = canAsk && unasked.length === 0;
  // With read-only state no retry could ever pass. That is too strict for concerns the agent can fix itself, so drop
  // them.
  const isReadOnly = open.length > 0 && isStateReadOnly(callContext.guard.workspace.state);
  if (isReadOnly && unasked.length > 0) {
    const rest = open.filter(({ neverAsk }) => !neverAsk);
    return stopOnce(callContext, rest, canAsk);
  }
  const chosen = canAsk && !asks ? unasked : open;
  const concerns = isReadOnly ? chosen.map((concern) => ({ ...concern, files: [] })) : chosen;
  const [first] = concerns;
  if (!first) return undefined;
  const { rule, path: file } = first;
  if (asks) {
    const harm = distinctLines(concerns.map((concern) => concern.harm));
    const wayOut = distinctLines(concerns.map((concern) => concern.wayOut));
    const advice = wayOut && `\nIf they decline:\n${wayOut}`;
    const message = `session-guard asked the person first, because ${harm}${advice}`;
    return { rule, path: file, message, question: `session-guard: ${harm}` };
  }
  const note: StopNote = { turn: turnOf(callContext) };
  for (const concern of concerns)
    for (const name of concern.files ?? []) writeNote(noteFile(callContext, concern, name), note);
  return { rule, path: file, message: `session-guard refused this call: ${refusalText(concerns)}` };
}

export function refusalText(concerns: Concern[]): string {
  const parts = concerns.map(({ harm, wayOut }) => distinctLines([harm, wayOut]));
  return distinctLines([...parts, nextStep(concerns)]);
}

function nextStep(concerns: Concern[]): string | undefined {
  if (concerns.some(({ files = [] }) => files.length === 0))
    return 'If it must be done as it is, ask the person, who can run the command in a terminal.';
  if (concerns.some(({ noWayBack }) => noWayBack))
    return 'This cannot be undone, so ask the person. If they agree, repeat the call after their answer and it will pass.';
  return concerns.every(({ neverAsk }) => neverAsk)
    ? 'If those lines really must go, repeat the call and it will pass.'
    : 'If the person asked for this, repeat the call and it will pass. Otherwise ask them first.';
}

function distinctLines(texts: (string | undefined)[]): string {
  return [...new Set(texts)].filter(Boolean).join('\n');
}
