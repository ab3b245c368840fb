import type { Client } from '../client.js';
import { gemini as adapter } from './adapter.js';
import { history } from './history.js';

export const gemini: Client = {
  name: 'gemini',
  title: 'Gemini CLI',
  markers: ['GEMINI_CLI'],
  instructionsName: 'GEMINI',
  adapter,
  shim: {
    calls: {
      before: ['BeforeTool'],
      after: ['AfterTool'],
      read: ['read_file'],
      shell: ['run_shell_command'],
      write: ['write_file', 'replace'],
    },
    folderArgument: 'dir_path',
    launchVariable: 'GEMINI_PROJECT_DIR',
  },
  history,
};
