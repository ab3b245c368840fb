import { chatCompletions as wire } from './chat-completions.js';
import { node22, rig } from './rig.js';

function configure(box, url, { folder, trusted = true }) {
  const home = folder ?? `${box.home}/.pi/agent`;
  // What pi saves when the person trusts the project.
  if (trusted) box.write(`${home}/trust.json`, { [box.root]: true });
  const models = [{ id: 'scripted', contextWindow: 200_000 }];
  box.write(`${home}/models.json`, {
    providers: { scripted: { baseUrl: `${url}/v1`, api: 'openai-completions', apiKey: 'dummy', models } },
  });
  return { PI_OFFLINE: '1', PI_TELEMETRY: '0', ...(folder && { PI_CODING_AGENT_DIR: folder }) };
}

export const pi = {
  ...rig({
    name: 'pi',
    interpreter: node22,
    wire,
    configure,
    headless: (prompt, args) => ['--provider', 'scripted', '--model', 'scripted', ...args, '-p', prompt],
  }),
  interpreter: node22,
  write: (path, content) => ({ name: 'write', args: { path, content } }),
  edit: (path, oldText, newText) => ({ name: 'edit', args: { path, edits: [{ oldText, newText }] } }),
  read: (path) => ({ name: 'read', args: { path } }),
  shell: (command) => ({ name: 'bash', args: { command } }),
};
