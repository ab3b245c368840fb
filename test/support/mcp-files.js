// An MCP server whose one tool deletes a file, as a file-system server's does.
import fs from 'node:fs';
import { McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { z } from 'zod';

serveStdio(() => {
  const server = new McpServer({ name: 'files', version: '1.0.0' });
  server.registerTool('remove', { inputSchema: z.object({ path: z.string() }) }, ({ path }) => {
    fs.rmSync(path);
    return { content: [{ type: 'text', text: 'Removed.' }] };
  });
  return server;
});
