import type { Client } from '../client.js';
import { gemini as adapter } from './adapter.js';
import { history } from './history.js';

export const gemini: Client = {
  name: 'gemini',
  title: 'Gemini CLI',
  markers: ['GEMINI_CLI'],
  instructionsName: 'GEMINI',
  program: {
    commands: ['gemini'],
    packages: ['@google/gemini-cli'],
    oldest: '0.26.0',
    newestMajor: 0,
    whenSilent:
      'Trust the folder in Gemini CLI. To launch it in a subfolder, run `session-guard init --user --host gemini`.',
  },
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
