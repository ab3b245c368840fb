import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';

/** Connects to the real server under a client's name. `call` gives a result's text. */
export async function mcpClient(box, name) {
  const client = new Client({ name, version: '1' });
  const server = { command: 'session-guard', args: ['mcp'], cwd: box.root, env: box.env, stderr: 'ignore' };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  return {
    tools: (await client.listTools()).tools.map((tool) => tool.name),
    call: async (tool, input = {}) =>
      (await client.callTool({ name: tool, arguments: input })).content[0].text,
  };
}
