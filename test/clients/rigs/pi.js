import { chatCompletions as wire } from './chat-completions.js';
import { rig } from './rig.js';

function configure(box, url, { folder }) {
  const models = [{ id: 'scripted', contextWindow: 200_000 }];
  box.write(`${folder ?? `${box.home}/.pi/agent`}/models.json`, {
    providers: { scripted: { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: 'dummy', models } },
  });
  return { PI_OFFLINE: '1', PI_TELEMETRY: '0', ...(folder && { PI_CODING_AGENT_DIR: folder }) };
}

export const pi = {
  ...rig({
    name: 'pi',
    wire,
    configure,
    headless: (prompt, args) => ['--provider', 'scripted', '--model', 'scripted', ...args, '-p', prompt],
  }),
  write: (path, content) => ({ name: 'write', args: { path, content } }),
  edit: (path, oldText, newText) => ({ name: 'edit', args: { path, edits: [{ oldText, newText }] } }),
  read: (path) => ({ name: 'read', args: { path } }),
  shell: (command) => ({ name: 'bash', args: { command } }),
};
