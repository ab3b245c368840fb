// Stand-ins for three clients, each calling the guard as `init` wired it. `before` resolves to false for a refusal.
// A call is `{ id, tool, path, content, oldText, newText, command }`, and `tool` is read, write, edit or bash.
import fs from 'node:fs';
import { pathToFileURL } from 'node:url';

const TROUBLE = /not being recorded|too large to scan|not guarding|not checked|did not check/;

function checked(message) {
  if (TROUBLE.test(message)) throw new Error(message);
  return message;
}

export function claudeLine({ payload, send }) {
  const hook = (event, { id, tool, path, content, oldText, newText, command }) => {
    const input = { file_path: path, content, old_string: oldText, new_string: newText, command };
    return checked(send(payload(event, tool[0].toUpperCase() + tool.slice(1), input, id)));
  };
  return {
    before: (call) => !hook('PreToolUse', call).includes('"deny"'),
    // The guard has no hook after a read.
    after: (call) => call.tool !== 'read' && hook('PostToolUse', call),
  };
}

/** A plugin runs in its client's process, and hands the guard that process's environment. */
function loadPlugin({ root, options }, file) {
  process.env = { ...options.env };
  const copy = `${options.env.TMPDIR}/${file.split('/')[0]}.mjs`;
  fs.copyFileSync(`${root}/${file}`, copy);
  return import(pathToFileURL(copy));
}

export async function openCodePlugin(checkout) {
  const { SessionGuard } = await loadPlugin(checkout, '.opencode/plugins/session-guard.js');
  const sessionID = 'ses_bench';
  const client = {
    tui: { showToast: async ({ body }) => console.error(body.message) },
    session: { get: async () => ({ data: { id: sessionID } }) },
  };
  const hooks = await SessionGuard({ client, directory: checkout.root });
  await hooks['experimental.chat.system.transform']({ sessionID }, { system: [] });
  const inputOf = ({ id, tool }) => ({ tool, sessionID, callID: id });
  const argsOf = ({ path, content, oldText, newText, command }) => ({
    filePath: path,
    content,
    oldString: oldText,
    newString: newText,
    command,
  });
  return {
    async before(call) {
      try {
        await hooks['tool.execute.before'](inputOf(call), { args: argsOf(call) });
      } catch {
        return false;
      }
      if (call.tool === 'bash')
        await hooks['shell.env']({ ...inputOf(call), cwd: checkout.root }, { env: {} });
      return true;
    },
    after: (call) =>
      hooks['tool.execute.after']({ ...inputOf(call), args: argsOf(call) }, { output: '', metadata: {} }),
  };
}

export async function piExtension(checkout) {
  const handlers = {};
  (await loadPlugin(checkout, '.pi/extensions/session-guard.js')).default({
    on: (type, handler) => Object.assign(handlers, { [type]: handler }),
  });
  const context = {
    cwd: checkout.root,
    hasUI: true,
    ui: { notify: checked },
    sessionManager: { getSessionId: () => 'bench', getSessionFile: () => undefined, getEntries: () => [] },
  };
  const emit = (type, event) => handlers[type]({ type, ...event }, context);
  await emit('session_start', { reason: 'startup' });
  const eventOf = ({ id, tool, path, content, oldText, newText, command }) => ({
    toolName: tool,
    toolCallId: id,
    input: { path, content, command, ...(oldText && { edits: [{ oldText, newText }] }) },
  });
  return {
    before: async (call) => !(await emit('tool_call', eventOf(call)))?.block,
    after: (call) => emit('tool_result', { ...eventOf(call), isError: false, content: [] }),
  };
}
