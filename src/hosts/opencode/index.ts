import type { Environment } from '../../lib/environment.js';
import { asString, objectOf } from '../../lib/json.js';
import type { Client } from '../client.js';
import { SKIPS_CLAUDE_MD } from '../host.js';
import { FROM_PLUGIN, failureCode, optionalId, pluginAnswer } from '../payload.js';
import type { HookTable } from '../table.js';
import { editTool, patchTool, readTool, shellTool, worktreeRemoval, writeTool } from '../tools.js';
import { history } from './history.js';
import { CONVERSATION_VARIABLE, PARENT_VARIABLE, SUBAGENTS_VARIABLE } from './variables.js';

const PATCH = patchTool('patchText');
const SHELL = shellTool({
  folderKey: 'workdir',
  background: (input, payload) => optionalId(payload.task_id) ?? input.background === true,
});

// OpenCode has no hooks on stdin. The payloads and the answers are those of our plugin, in `plugin/`. It uses
// version 1's names for the events and the arguments under both versions.
const hooks: HookTable = {
  events: {
    'experimental.chat.system.transform': { kind: 'agent-start', takesContext: true },
    'chat.message': { kind: 'prompt', takesContext: true },
    'shell.env': { kind: 'shell-env' },
    'tool.execute.before': { kind: 'before-tool', takesContext: true },
    'permission.asked': { kind: 'dialog' },
    'tool.execute.after': FROM_PLUGIN.afterTool,
    'tool.failed': FROM_PLUGIN.callEnded,
    'session.idle': {
      kind: 'turn-end',
      read({ agent_id: subagent, interrupted, error, running_tasks: tasks }) {
        // A subagent has one turn, and nothing else marks its end.
        if (subagent) return { kind: 'agent-end' };
        return {
          interrupted: interrupted === true,
          error: error ? failureCode(error) : undefined,
          backgroundCalls: Array.isArray(tasks) ? tasks.flatMap((id) => optionalId(id) ?? []) : undefined,
        };
      },
    },
    'experimental.session.compacting': { kind: 'compaction' },
    'session.deleted': { kind: 'agent-end' },
    dispose: { kind: 'agent-end' },
  },
  tools: {
    write: writeTool('filePath', 'content'),
    edit: editTool('filePath', { from: 'oldString', to: 'newString', all: 'replaceAll' }),
    apply_patch: PATCH,
    patch: PATCH,
    read: readTool('filePath'),
    bash: SHELL,
    shell: SHELL,
    // Version 2's model calls this from a script in its `execute` tool.
    opencode_worktree_remove: {
      changesFiles: true,
      call: ({ directory, force }) => worktreeRemoval(asString(directory), force),
    },
  },
  normalise(payload) {
    const { tool, callID, args } = objectOf(payload.input);
    return {
      ...payload,
      hook_event_name: payload.hook,
      agent_id: optionalId(payload.parent_session_id) && payload.session_id,
      parent_agent_id: payload.parent_session_id,
      tool_name: tool,
      tool_use_id: callID,
      // Before a call the arguments are in `output`, where a plugin may change them.
      tool_input: objectOf(payload.output).args ?? args,
    };
  },
  details: ({ transcript, prompt }) => ({ transcript, prompt: asString(prompt) }),
  answer: pluginAnswer,
  shellIds: { conversation: CONVERSATION_VARIABLE, subagent: 'OPENCODE_SESSION_ID' },
  shellAgent,
};

export const opencode: Client = {
  name: 'opencode',
  title: 'OpenCode',
  markers: ['OPENCODE'],
  program: {
    commands: ['opencode', 'opencode2'],
    packages: ['opencode-ai', '@opencode/cli'],
    // From its plugin documentation: the first that is known to load a plugin that is an object.
    oldest: '1.18.29',
    newestMajor: 2,
    whenSilent:
      'Restart OpenCode, without --pure. If that does not help, its log says why the plugin did not load.',
  },
  hooks,
  wiring: {
    signs: { project: ['.opencode', 'opencode.json', 'opencode.jsonc'], user: ['.config/opencode'] },
    home: { folder: '.config', variable: 'XDG_CONFIG_HOME' },
    files: {
      project: ['.opencode/plugins/session-guard.js'],
      user: ['.config/opencode/plugins/session-guard.js'],
    },
    instructions: { project: 'AGENTS.md' },
    mcp: {
      file: { project: '.opencode/opencode.json', user: '.config/opencode/opencode.json' },
      key: 'mcp',
      entry: (command) => ({ type: 'local', command }),
    },
    notes: (scope) => [
      'OpenCode: restart it to load the plugin. It needs no trust step, but `--pure` runs without it.',
      ...(scope === 'user' ? [] : [`OpenCode: ${SKIPS_CLAUDE_MD}`]),
    ],
  },
  history,
};

/** Each conversation has an id of its own, a subagent's too. `variables.ts` says how a shell learns the parent's. */
function shellAgent(env: Environment): { conversation?: string; subagent?: string } {
  const own = env[CONVERSATION_VARIABLE] || env.OPENCODE_SESSION_ID;
  const pairs = (env[SUBAGENTS_VARIABLE] ?? '').split(' ').map((pair) => pair.split(':'));
  const parent = env[CONVERSATION_VARIABLE]
    ? env[PARENT_VARIABLE]
    : pairs.find(([child]) => child === own)?.[1];
  return { conversation: parent || own, subagent: own };
}
