import type { JsonObject } from '../lib/json.js';

/** A text replacement, as an edit tool makes it. */
export interface Replacement {
  from: string;
  to: string;
  all?: boolean;
  /** Set for an edit tool, which fails if it cannot find `from`. A `loose` one also takes text that is much like it. */
  matching?: 'exact' | 'loose';
}

/** One thing that a tool call does to one path. The path is as the agent gave it, and may be relative. */
export type FileChange = {
  path: string;
  /** The path that this one is, or is part of, the new name of. */
  movedFrom?: string;
  /** It is a copy of another file. */
  copied?: boolean;
  /** Git makes it, and has checks of its own that may stop it. */
  byGit?: boolean;
} & (
  | /** Creates or replaces the file. `content` is undefined when it cannot be known beforehand. */
  { action: 'write'; content?: string }
  /** Changes a file that must exist. `replacements` is undefined when they cannot be known. */
  | { action: 'edit'; replacements?: Replacement[] }
  /** Adds to the end, or only touches; creates the file if need be. */
  | { action: 'append' }
  | { action: 'mkdir' }
  /** Removes or moves away the path and all under it. With `ignoredToo`, only what git ignores or does not track. */
  | { action: 'remove'; ignoredToo?: boolean }
);

export type ToolCall =
  | { kind: 'files'; changes: FileChange[] }
  | { kind: 'read'; path: string }
  /** Without a `dialect`, the command is for a POSIX shell. */
  | {
      kind: 'shell';
      command: string;
      dialect?: 'powershell';
      /**
       * The command goes on running after its after-event. It is set before the call if the agent asked for that,
       * and otherwise only afterwards, when the client moved a slow command to the background.
       */
      background?: true;
      /** The client's id of the background task, given on the after-event. `backgroundCalls` lists these ids. */
      taskId?: string;
    }
  /** Starts a subagent on a client that has no event for that, so the briefing must go into its prompt. */
  | { kind: 'spawn' };

export type TypedCommand = 'session-start' | 'session-closeout' | 'session-resume' | 'session-pause';

/** Why a conversation begins, or is briefed again. */
export type StartCause = 'startup' | 'resume' | 'clear' | 'compaction';

/** Ways in which a client departs from what the guard would otherwise assume. */
export interface Quirks {
  /** The client drops text for the model before a tool runs, so it must be said afterwards. */
  contextOnlyAfter?: boolean;
  /** The client runs a call as the agent gave it. A redirected write is moved afterwards, and a read or edit refused. */
  ignoresRewrite?: boolean;
  /** The client drops text for the model at this start, so the agent is briefed after its first call. */
  dropsBriefing?: boolean;
  /** The client's tool for writing does not make missing folders, so a redirect must. */
  needsParentFolder?: boolean;
  /** The client gives its shells the last variables that it was sent, so an answer must carry the current ones. */
  keepsVariables?: boolean;
  /** The client may deliver this event more than once, and no other event has the very same payload. */
  mayRepeat?: boolean;
  /** The client sends a conversation's first prompt without waiting for the hooks of its start to end. */
  mayPrecedeStart?: boolean;
}

/** What an event of any kind may tell. */
export interface EventDetails extends Quirks {
  agent: AgentIdentity;
  /** What relative paths in the call are relative to. */
  cwd: string;
  /** The folder that the client was launched in, for when the agent has wandered out of the workspace. */
  launchDir?: string;
  /** The client can put a question to a person now, and has one to put it to. */
  attended?: boolean;
  /** Where the client keeps this agent's conversation. */
  transcriptPath?: string;
  /** The conversation itself, from a client that keeps it where a hook cannot read. */
  transcript?: unknown;
  /** The client's name for the tool that is called. */
  tool?: string;
  /** The client's id of the tool call. It is the same before and after the call, and on its dialog where known. */
  callId?: string;
  /** What the agent has just been asked. */
  prompt?: string;
  /** For a subagent whose task is in no payload: a transcript whose first record holds it. */
  task?: { file: string; textOf(record: JsonObject): string | undefined };
}

/** What every client's payload becomes. */
export type HookEvent = EventDetails &
  (
    | /** Also sent on resume and after compaction. `envFile` is a script that the host runs before each command. */
    { kind: 'agent-start'; envFile?: string; cause?: StartCause }
    | { kind: 'prompt' }
    /** A slash command that the model cannot have typed. */
    | { kind: 'typed-command'; name: TypedCommand; args: string }
    /** The client asks, before each shell command, what to add to its environment. */
    | { kind: 'shell-env' }
    | { kind: 'before-tool'; call: ToolCall }
    /** `call` is what ran, after any rewrite that the client honoured. */
    | {
        kind: 'after-tool';
        call: ToolCall;
        failed?: boolean;
        /** How long the tool ran, not counting a wait at a dialog. Undefined if the client does not say. */
        durationMs?: number;
      }
    /** The client has put a dialog to the person, and the agent cannot go on until it is answered. */
    | { kind: 'dialog' }
    /** These calls are over and will send no after-event. Without `callIds`, that holds for all of the agent's calls. */
    | { kind: 'calls-ended'; callIds?: string[] }
    | {
        kind: 'turn-end';
        interrupted?: boolean;
        /** The client's code for what ended the turn, such as `rate_limit`. */
        error?: string;
        lastReply?: string;
        /** The `taskId` of each background command that still runs. Undefined if the client does not say. */
        backgroundCalls?: string[];
      }
    /** A call that may change files, of a tool or in a form that the client's table does not have. It passes. */
    | { kind: 'unjudged-call' }
    | { kind: 'compaction' }
    | { kind: 'agent-end'; lastReply?: string }
  );

/** The guard's answer, for an adapter to word. An empty one is a silent pass. */
export interface Verdict {
  /** Stop the tool call or typed command, for this reason. */
  refuse?: string;
  /** Ask the person; if they agree, the call runs, with any `command` in place of the agent's. Given only to an attended event. */
  ask?: { reason: string; command?: string };
  /** A command line to run in place of the agent's. */
  command?: string;
  /** Absolute paths to use in place of the call's own, keyed by the path as the call gave it. */
  paths?: Map<string, string>;
  /** After a call: where files were moved because the client ignored `paths`, with the same keys. Not for the client. */
  moved?: Map<string, string>;
  /** Text for the model. For a `spawn` call, text for the subagent's prompt. */
  context?: string;
  /** Text for the person. */
  notice?: string;
  /** The answer to `shell-env`, and to an event that `keepsVariables`. */
  env?: Record<string, string>;
}

export interface AgentIdentity {
  /** `<host>-<the host's own id>`, or the name given to `exec --agent`. Empty if nothing tells who it is. */
  id: string;
  host: string;
  /** What the client calls it, such as `general-purpose`. */
  label?: string;
  parent?: string;
  /** A subagent never starts or ends a session. Everything under `exec` is one. */
  subagent: boolean;
}

/** Stands for the client's own id in a payload that has none. Every such conversation of a client shares it. */
export const UNIDENTIFIED = 'unidentified';
