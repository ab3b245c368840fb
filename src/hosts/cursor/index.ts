import { asString } from '../../lib/json.js';
import type { Client } from '../client.js';
import { COMMON, unlessEmpty } from '../payload.js';
import type { HookTable } from '../table.js';
import { editTool, fileTool, oneOfTools, readTool, shellTool, writeTool } from '../tools.js';

/** Cursor documents the input of `Shell` only. A file tool whose path is under none of these passes. */
const PATH_KEYS = ['file_path', 'path', 'target_file'];
const WRITE = writeTool(PATH_KEYS, ['content', 'contents']);
const EDIT = editTool(PATH_KEYS, { from: 'old_string', to: 'new_string', all: 'replace_all' });

// Cursor runs Claude Code's hook entries with payloads of its own. This table follows its documentation only.
const hooks: HookTable = {
  events: {
    sessionStart: { kind: 'agent-start', takesContext: true },
    beforeSubmitPrompt: { kind: 'prompt', read: COMMON.prompt.read },
    preToolUse: { kind: 'before-tool' },
    postToolUse: COMMON.afterTool,
    // Cursor does not map Claude Code's entry to this event, so it comes only where a person has wired it by hand.
    postToolUseFailure: { kind: 'after-tool', read: COMMON.toolFailure.read },
    stop: {
      kind: 'turn-end',
      read: ({ status }) =>
        status === 'error' ? { error: 'unknown' } : { interrupted: status === 'aborted' },
    },
    preCompact: { kind: 'compaction' },
    sessionEnd: { kind: 'agent-end' },
  },
  tools: {
    Shell: shellTool({ folderKey: 'working_directory' }),
    Read: readTool(PATH_KEYS),
    Write: oneOfTools((input) => ('old_string' in input ? EDIT : WRITE)),
    Delete: fileTool(PATH_KEYS, (path) => ({ action: 'remove', path })),
  },
  quirks: { contextOnlyAfter: true },
  recognises(payload, env) {
    if ('cursor_version' in payload || 'workspace_roots' in payload) return true;
    // The variable alone is not enough: another client may have been started from inside Cursor.
    return Boolean(env.CURSOR_VERSION) && !('session_id' in payload);
  },
  normalise(payload, env) {
    const [firstRoot] = Array.isArray(payload.workspace_roots) ? payload.workspace_roots : [];
    const root = asString(env.CURSOR_PROJECT_DIR) ?? firstRoot;
    return { ...payload, session_id: payload.conversation_id, cwd: asString(payload.cwd) ?? root, root };
  },
  details: (payload) => ({
    launchDir: asString(payload.root),
    transcriptPath: undefined,
    // It runs the entries of both of Claude Code's settings files. A call has an id of its own, and so has a prompt.
    mayRepeat: Boolean(
      payload.hook_event_name === 'beforeSubmitPrompt' ? payload.generation_id : payload.tool_use_id,
    ),
  }),
  // Never silent: some versions take an empty answer for a broken hook, and block the call.
  answer: ({ refuse, input, context }) =>
    refuse
      ? { permission: 'deny', user_message: refuse, agent_message: refuse }
      : (unlessEmpty({ updated_input: input, additional_context: context }) ?? {}),
};

export const cursor: Client = { name: 'cursor', title: 'Cursor', markers: ['CURSOR_AGENT'], hooks };
