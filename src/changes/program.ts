// A program that the guard runs itself, under `exec` or as an ACP agent, and that may have no hooks.

import type { Guard } from '../agents/guard.js';
import type { AgentIdentity } from '../hosts/hook-event.js';
import { areHooksOff } from '../workspace/hooks-off.js';
import type { Recording } from './capture/recording.js';
import { notePrompt, reportFailure } from './observer.js';
import { recordingFor, whyNotRecording } from './open.js';
import { beginCall, endCall, endCalls } from './recorder.js';
import { WRAPPED_PROGRAM } from './rules/attribution.js';
import { callsOf, updateCall } from './store/calls.js';
import { setPrompt } from './store/prompts.js';
import { readScanState } from './store/scan-state.js';
import { ensureStore } from './store/setup.js';

export interface ProgramRecorder {
  /** The whole run counts as one turn and one command. If the program has hooks, its first event ends that, and they take over. */
  begin(): void;
  stillRunning(): void;
  /** Ends the calls of the last turn that never reported back, and notes what the agent is now asked. */
  prompted(text: string): void;
  end(): void;
}

/** `session` gives the active session's id. A failure earns one warning, and never stops the program. */
export function programRecorder(
  guard: Guard,
  agent: AgentIdentity,
  session: () => string | undefined,
): ProgramRecorder {
  const run = { tool: WRAPPED_PROGRAM, command: '', changes: [] };
  let warned = false;
  const attempt = (work: (recording: Recording) => void): void => {
    try {
      if (whyNotRecording(guard) || areHooksOff(guard.workspace)) return;
      const recording = recordingFor(guard, session());
      ensureStore(recording.record);
      work(recording);
    } catch (error) {
      if (!warned) reportFailure(guard, error);
      warned = true;
    }
  };
  const endOpenCalls = (recording: Recording): void => {
    const open = callsOf(recording.record, agent.id);
    if (open.length === 1 && open[0]?.tool === WRAPPED_PROGRAM) endCall(recording, agent, run);
    else if (open.length > 0) endCalls(recording, agent, () => true);
  };
  return {
    begin: () =>
      attempt((recording) => {
        setPrompt(recording.record, agent, undefined);
        beginCall(recording, agent, run);
      }),
    stillRunning: () =>
      attempt(({ record }) => {
        for (const { id } of callsOf(record, agent.id)) updateCall(record, id, {});
      }),
    prompted: (prompt) =>
      attempt((recording) => {
        // The first snapshot is taken here, before the agent can write.
        if (readScanState(recording.record).scannedAt === undefined) endCalls(recording, agent);
        else endOpenCalls(recording);
        notePrompt(guard, recording.record, { agent, prompt });
      }),
    end: () => attempt(endOpenCalls),
  };
}
