import { fileURLToPath } from 'node:url';
import type { Environment } from '../../lib/environment.js';
import { ignoringErrors } from '../../lib/errors.js';
import { asString, objectOf } from '../../lib/json.js';
import type { Client } from '../client.js';
import { SKIPS_CLAUDE_MD } from '../host.js';
import { COMMON, FROM_PLUGIN, failureCode, pluginAnswer } from '../payload.js';
import type { HookTable } from '../table.js';
import { multiEditTool, readTool, shellTool, writeTool } from '../tools.js';
import { history } from './history.js';
import { CONVERSATION_VARIABLE } from './variables.js';

// pi has no hooks on stdin. The payloads and the answers are those of our extension, in `plugin/`, under the names of
// pi's events. It has no subagents either: an extension that offers them starts another pi, which looks like any other.
const hooks: HookTable = {
  events: {
    session_start: { ...COMMON.start, read: ({ reason }) => COMMON.start.read({ source: reason }) },
    before_agent_start: COMMON.prompt,
    tool_call: { kind: 'before-tool', takesContext: true },
    ui_prompt_start: { kind: 'dialog' },
    tool_result: FROM_PLUGIN.afterTool,
    // Sent only for a call that had no `tool_result`, because another extension blocked it.
    tool_execution_end: FROM_PLUGIN.callEnded,
    // pi sends this before each retry too, so a failure counts only once the run has settled.
    agent_end: { kind: 'turn-end', read: ({ reason }) => ({ interrupted: reason === 'aborted' }) },
    agent_settled: {
      kind: 'turn-end',
      read: ({ error }) => (error ? { error: failureCode(error) } : undefined),
    },
    session_compact: { kind: 'compaction' },
    // Going back in the conversation's tree can lose the briefing, as compaction can.
    session_tree: { kind: 'compaction' },
    // `/reload` only restarts the extensions.
    session_shutdown: { kind: 'agent-end', read: ({ reason }) => (reason === 'reload' ? undefined : {}) },
  },
  tools: {
    write: writeTool('path', 'content'),
    edit: multiEditTool('path', 'edits', { from: 'oldText', to: 'newText', matching: 'exact' }),
    read: readTool('path'),
    bash: shellTool(),
    powershell: shellTool({ dialect: 'powershell' }),
  },
  quirks: { keepsVariables: true },
  normalise(payload, env) {
    const input = objectOf(payload.tool_input);
    const path = asString(input.path);
    return path ? { ...payload, tool_input: { ...input, path: expandedPath(path, env) } } : payload;
  },
  answer: pluginAnswer,
  shellIds: { conversation: CONVERSATION_VARIABLE },
  shellAgent: (env) => ({ conversation: env[CONVERSATION_VARIABLE] || undefined }),
};

export const pi: Client = {
  name: 'pi',
  title: 'pi',
  markers: ['PI_CODING_AGENT'],
  program: {
    commands: ['pi'],
    packages: ['@earendil-works/pi-coding-agent', '@mariozechner/pi-coding-agent'],
    hasCommonName: true,
    // From its changelog: earlier versions drop a leading `@` from a path, and so write a different
    // file from the one that was judged.
    oldest: '1.11.0',
    newestMajor: 1,
    whenSilent:
      'Start pi in the top folder of the workspace, without --no-extensions, and trust the project. Or run `session-guard init --user --host pi`, which needs no trust.',
  },
  hooks,
  wiring: {
    signs: { project: ['.pi'], user: ['.pi/agent'] },
    home: { folder: '.pi/agent', variable: 'PI_CODING_AGENT_DIR' },
    files: { project: ['.pi/extensions/session-guard.js'], user: ['.pi/agent/extensions/session-guard.js'] },
    instructions: { project: 'AGENTS.md' },
    // pi skips the extension of a project that is not trusted. Where both load, they settle which one acts.
    userHooksAlwaysAct: true,
    notes: (scope) =>
      scope === 'user'
        ? ['pi: restart it, or type /reload. `--no-extensions` runs without the guard.']
        : [
            'pi: restart it, and trust the project when it asks. Until then `pi -p` skips the extension without a warning, unless it is given `--approve`.',
            'pi: `session-guard init --user --host pi` needs no trust, and also covers a launch in a subfolder.',
            `pi: ${SKIPS_CLAUDE_MD}`,
          ],
  },
  history,
};

/** The path that pi's tools will use. They expand `~` and accept a `file:` URL. */
function expandedPath(given: string, env: Environment): string {
  if (given.startsWith('file://')) return ignoringErrors(() => fileURLToPath(given)) ?? given;
  return given.replace(/^~(?=\/|$)/, () => env.HOME || env.USERPROFILE || '~');
}
