import { CONVERSATION_VARIABLE, SUBAGENTS_VARIABLE } from './variables.js';

/** The part of the plugin's text that OpenCode 2 calls. It sends the payloads of version 1. */
export const VERSION_2 = String.raw`function renameKey(args, from, to) {
  const { [from]: value, ...rest } = args ?? {};
  return value === undefined ? args : { [to]: value, ...rest };
}

// OpenCode 2 calls this.
async function setup({ location, session, tool, shell, event }) {
  // The service holds the conversations of every launch and project, but has the environment of the first launch.
  const isService = process.argv.includes('--service');
  const dropLaunchVariables = (env) => {
    if (isService) for (const name of ['SESSION_GUARD_AGENT', 'SESSION_GUARD_ROOT']) delete env[name];
  };
  dropLaunchVariables(process.env);
  const warnings = [];
  const loadedAt = Date.now();
  const guard = connect(location.directory, {
    info: (sessionID) => session.get({ sessionID }),
    // Older messages were sent by an earlier run. If that was version 1, they had other ids, and would be saved twice.
    messages: async (sessionID) => (await session.context({ sessionID })).filter(({ time }) => time.created >= loadedAt),
    // The plugin runs in a server, which has no screen.
    warn: (message) => warnings.push('Tell the person this, once: ' + message),
  });
  const callOf = ({ tool, sessionID, id }) => ({ tool, sessionID, callID: id });

  await session.hook('prompt', ({ sessionID, prompt }) => guard.prompted(sessionID, prompt.text));

  await session.hook('context', async ({ sessionID, system }) => {
    guard.conversation(sessionID).busy = true;
    const text = [await guard.briefing(sessionID), ...warnings].filter(Boolean).join('\n\n');
    if (text) system.push({ type: 'text', text });
  });

  await session.hook('compaction', ({ sessionID }) =>
    guard.sendTranscript('experimental.session.compacting', guard.conversation(sessionID)),
  );

  await tool.hook('execute.before', async (call) => {
    const args = await guard.beforeTool(callOf(call), renameKey(call.input, 'path', 'filePath'));
    if (args) call.input = renameKey(args, 'filePath', 'path');
  });

  await tool.hook('execute.after', async (call) => {
    const args = renameKey(call.input, 'path', 'filePath');
    const notes = await guard.afterTool({ ...callOf(call), args }, { failed: call.status === 'error' });
    if (notes.length === 0 || !call.result) return;
    const { content = [] } = call.result;
    const parts = typeof content === 'string' ? [{ type: 'text', text: content }] : content;
    call.result = { ...call.result, content: [...parts, { type: 'text', text: '\n\n' + notes.join('\n\n') }] };
  });

  await shell.hook('create.before', async ({ env }) => {
    const busy = [...guard.conversations.values()].filter((chat) => chat.busy);
    if (busy.length === 0) return;
    // A shell has the environment of its own launch, which the hooks never see. Both must name the same agent.
    dropLaunchVariables(env);
    // The active session is the same whichever conversation asks.
    Object.assign(env, (await guard.ask('shell.env', busy[0])).env);
    const subagents = busy.filter((chat) => chat.info?.parentID);
    env.${SUBAGENTS_VARIABLE} = subagents.map((chat) => chat.id + ':' + chat.info.parentID).join(' ');
    // It may have been inherited from a shell of OpenCode 1.
    delete env.${CONVERSATION_VARIABLE};
  });

  function stopped(sessionID, details) {
    const chat = guard.conversations.get(sessionID);
    return chat?.busy ? guard.stopped('session.idle', chat, details) : undefined;
  }
  // OpenCode waits for this hook, so the turn is saved before a headless run exits. The events cover the other endings.
  await session.hook('experimental.idle', ({ sessionID }) => stopped(sessionID));
  const listening = new AbortController();
  (async () => {
    for await (const { type, data } of event.subscribe({ signal: listening.signal })) {
      const ending = /^session\.execution\.(succeeded|failed|interrupted)$/.exec(type)?.[1];
      if (ending) stopped(data.sessionID, { interrupted: ending === 'interrupted' });
      const deleted = type === 'session.deleted' && guard.conversations.get(data.sessionID);
      if (deleted) guard.stopped(type, deleted);
    }
  })().catch(() => {});

  return () => {
    listening.abort();
    return guard.dispose();
  };
}
`;
