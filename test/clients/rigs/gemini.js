import { rig } from './rig.js';

/** The Gemini API. */
const wire = {
  route: /generateContent/i,
  userText: ({ contents }) =>
    contents.filter(({ role }) => role === 'user').flatMap(({ parts }) => parts.map(({ text }) => text)),
  offersTools: ({ tools }) => tools?.length > 0,
  reply(step, _id, url) {
    const part = typeof step === 'string' ? { text: step } : { functionCall: step };
    const reply = {
      candidates: [{ content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
      usageMetadata: { promptTokenCount: 1, candidatesTokenCount: 1, totalTokenCount: 2 },
    };
    return url.includes('stream') ? [reply] : reply;
  },
};

function configure(box, url) {
  const file = `${box.home}/.gemini/settings.json`;
  box.write(file, {
    // `init --user` keeps its hooks in the same file.
    ...(box.exists(file) && box.readJson(file)),
    security: { auth: { selectedType: 'gemini-api-key' } },
    general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    privacy: { usageStatisticsEnabled: false },
    telemetry: { enabled: false },
    model: { name: 'gemini-2.5-pro', disableLoopDetection: true },
    tools: { useRipgrep: false },
  });
  box.write(`${box.home}/.gemini/trustedFolders.json`, { [box.root]: 'TRUST_FOLDER' });
  return { GEMINI_API_KEY: 'dummy', GOOGLE_GEMINI_BASE_URL: url, SHELL: '/bin/bash' };
}

export const gemini = {
  ...rig({
    name: 'gemini',
    wire,
    configure,
    headless: (prompt, args) => ['--approval-mode', 'yolo', ...args, '--prompt', prompt],
  }),
  write: (file_path, content) => ({ name: 'write_file', args: { file_path, content } }),
  edit: (file_path, old_string, new_string) => ({
    name: 'replace',
    args: { file_path, instruction: 'Replace the text.', old_string, new_string },
  }),
  read: (file_path) => ({ name: 'read_file', args: { file_path } }),
  shell: (command, dir_path) => ({ name: 'run_shell_command', args: { command, dir_path } }),
  delegate: (prompt) => [{ name: 'invoke_agent', args: { agent_name: 'generalist', prompt } }],
  /** A subagent's last step. */
  report: (response) => ({ name: 'complete_task', args: { result: { response } } }),
};
