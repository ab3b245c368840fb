import { chatCompletions as wire } from './chat-completions.js';
import { node22, rig } from './rig.js';

function configure(box, url, { settings }) {
  const file = `${box.home}/.qwen/settings.json`;
  box.write(file, {
    ...(box.exists(file) && box.readJson(file)),
    general: { enableAutoUpdate: false },
    privacy: { usageStatisticsEnabled: false },
    memory: { enableManagedAutoMemory: false },
    ...settings,
  });
  return { OPENAI_API_KEY: 'dummy', OPENAI_BASE_URL: `${url}/v1`, OPENAI_MODEL: 'scripted' };
}

const client = rig({
  name: 'qwen',
  interpreter: node22,
  wire,
  configure,
  headless: (prompt, args) => ['--auth-type', 'openai', '--yolo', ...args, '-p', prompt],
});

/** Its file tools take only absolute paths, and the shared scripts give relative ones. */
function withAbsolutePaths(box, { scripts, ...options }) {
  const resolved = (step) =>
    step.args?.file_path
      ? { ...step, args: { ...step.args, file_path: box.path(step.args.file_path) } }
      : step;
  const entries = Object.entries(scripts).map(([name, steps]) => [name, steps.map(resolved)]);
  return { ...options, scripts: Object.fromEntries(entries) };
}

export const qwen = {
  name: client.name,
  interpreter: node22,
  prepare: (box, options) => client.prepare(box, withAbsolutePaths(box, options)),
  run: (box, options) => client.run(box, withAbsolutePaths(box, options)),
  write: (file_path, content) => ({ name: 'write_file', args: { file_path, content } }),
  edit: (file_path, old_string, new_string) => ({
    name: 'edit',
    args: { file_path, old_string, new_string },
  }),
  read: (file_path) => ({ name: 'read_file', args: { file_path } }),
  shell: (command, directory) => ({
    name: 'run_shell_command',
    args: { command, directory, is_background: false },
  }),
  delegate: (prompt) => [
    {
      name: 'agent',
      args: { description: 'Work', prompt, subagent_type: 'general-purpose', run_in_background: false },
    },
  ],
};
