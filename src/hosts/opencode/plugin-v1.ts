import { CONVERSATION_VARIABLE, PARENT_VARIABLE } from './variables.js';

/** The part of the plugin's text that OpenCode 1 calls. */
export const VERSION_1 = String.raw`// OpenCode 1 calls this.
export const SessionGuard = async ({ client, directory }) => {
  const guard = connect(directory, {
    info: async (id) => (await client.session.get({ path: { id } })).data,
    messages: async (id) => (await client.session.messages({ path: { id } })).data,
    warn(message) {
      // A headless run shows no toast, and in the interactive client printing would tear the screen.
      if (process.argv.includes('run')) console.error(message);
      request(() => client.tui.showToast({ body: { message, variant: 'warning' } }));
      request(() => client.app.log({ body: { service: 'session-guard', level: 'warn', message } }));
    },
  });

  return {
    'chat.message': ({ sessionID }, { parts = [] } = {}) => {
      const typed = parts.filter((part) => part.type === 'text' && !part.synthetic);
      return guard.prompted(sessionID, typed.map((part) => part.text).join('\n'));
    },

    'experimental.chat.system.transform': async ({ sessionID }, { system }) => {
      const context = sessionID && (await guard.briefing(sessionID));
      // Joined to the last entry, since some models accept only one system message.
      if (context) system.push([...system.splice(-1), context].join('\n\n'));
    },

    'tool.execute.before': async (input, output) => {
      const args = await guard.beforeTool(input, output.args);
      // In place: OpenCode ignores a new object.
      if (args) Object.assign(output.args, args);
    },

    'tool.execute.after': async (input, output) => {
      for (const note of await guard.afterTool(input)) output.output += '\n\n' + note;
    },

    'shell.env': async ({ sessionID }, { env }) => {
      // A terminal that the person opened belongs to no conversation.
      if (!sessionID) return;
      const chat = guard.conversation(sessionID);
      Object.assign(env, (await guard.ask('shell.env', chat)).env);
      env.${CONVERSATION_VARIABLE} = sessionID;
      env.${PARENT_VARIABLE} = chat.info?.parentID ?? '';
    },

    'experimental.session.compacting': ({ sessionID }) =>
      guard.sendTranscript('experimental.session.compacting', guard.conversation(sessionID)),

    event: async ({ event: { type, properties } }) => {
      const chat = guard.conversations.get(properties?.sessionID ?? properties?.info?.id);
      if (chat && type === 'session.updated') chat.info = properties.info;
      if (chat && (type === 'session.idle' || type === 'session.deleted')) guard.stopped(type, chat);
    },

    dispose: guard.dispose,
  };
};
`;
