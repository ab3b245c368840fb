import type { CommandSpec } from '../../command.js';

export const mcpCommand: CommandSpec<object> = {
  name: 'mcp',
  summary: 'Serve the history, the status and the changes to an MCP client over stdio, read-only',
  examples: ['session-guard init --mcp', 'session-guard mcp -C path/to/project'],
  // A client shows a failed call to the agent, but says little of a server that did not start.
  toleratesBadConfig: true,
  async run({ guard }) {
    await (await import('../../../mcp/server.js')).serve(guard);
    return {};
  },
};
