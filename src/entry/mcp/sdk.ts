// The MCP SDK is bundled apart through this file, so that no other command has to parse it.
export { CLIENT_INFO_META_KEY, McpServer } from '@modelcontextprotocol/server';
export { StdioServerTransport, serveStdio } from '@modelcontextprotocol/server/stdio';
