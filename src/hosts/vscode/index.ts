import { asString, objectsOf } from '../../lib/json.js';
import type { Client } from '../client.js';
import { COMMON, commonAnswer } from '../payload.js';
import type { HookTable } from '../table.js';
import { editChange, editTool, fileTool, patchTool, readTool, shellTool, writeTool } from '../tools.js';

const EDIT_KEYS = { from: 'oldString', to: 'newString' };

// VS Code's own agent runs Claude Code's and Copilot CLI's hook entries for every tool, since it ignores matchers.
// This table follows its documentation and source only.
const hooks: HookTable = {
  events: {
    SessionStart: COMMON.start,
    SubagentStart: COMMON.start,
    UserPromptSubmit: { kind: 'prompt', read: COMMON.prompt.read },
    PreToolUse: { kind: 'before-tool', takesContext: true },
    PostToolUse: COMMON.afterTool,
    PreCompact: { kind: 'compaction' },
    Stop: { kind: 'turn-end' },
    SubagentStop: COMMON.subagentEnd,
  },
  tools: {
    create_file: writeTool('filePath', 'content'),
    replace_string_in_file: editTool('filePath', EDIT_KEYS),
    multi_replace_string_in_file: {
      changesFiles: true,
      call({ replacements }) {
        const changes = objectsOf(replacements).flatMap((edit) => {
          const path = asString(edit.filePath);
          return path ? editChange(path, edit, EDIT_KEYS) : [];
        });
        return changes.length > 0 ? { kind: 'files', changes } : undefined;
      },
    },
    insert_edit_into_file: editTool('filePath'),
    edit_notebook_file: editTool('filePath'),
    apply_patch: patchTool('input'),
    create_directory: fileTool('dirPath', (path) => ({ action: 'mkdir', path })),
    read_file: readTool('filePath'),
    send_to_terminal: shellTool({ dialect: 'system', background: () => true }),
    run_in_terminal: shellTool({
      dialect: 'system',
      background: ({ isBackground, mode }) => isBackground === true || mode === 'async',
    }),
  },
  recognises: ({ transcript_path: transcript, tool_use_id: callId }) =>
    /GitHub\.copilot-chat[\\/]transcripts/i.test(asString(transcript) ?? '') ||
    Boolean(asString(callId)?.includes('__vscode')),
  details: (payload) => ({ transcriptPath: undefined, mayRepeat: 'timestamp' in payload }),
  answer: commonAnswer,
};

export const vscode: Client = { name: 'vscode', title: 'VS Code', hooks };
