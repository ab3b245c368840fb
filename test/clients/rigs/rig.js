import { clientPath } from '../../support/clients.js';
import { startModel } from './model.js';

/**
 * Makes the two functions by which tests drive a real client in a scratch workspace and HOME.
 *
 * `prepare(box, { scripts, ...options })` starts the model and configures the client for it. It gives
 * `{ url, requests, saw, env }`, for a test that launches the client in a way of its own.
 * `run(box, { scripts, prompt, args, cwd, env, ...options })` also plays one headless turn, and adds
 * `{ code, stdout, stderr }`. `interpreter()` gives what runs the program, if its first line would choose wrongly.
 */
export function rig({ name, program = name, interpreter, wire, configure, headless, defaults }) {
  async function prepare(box, { scripts, ...options }) {
    const model = await startModel(wire, scripts);
    return { ...model, env: configure(box, model.url, { ...defaults, ...options }) };
  }
  async function run(box, { prompt = 'SCRIPT:main', args = [], cwd, env, ...options }) {
    const model = await prepare(box, options);
    const launch = { cwd, env: { PWD: box.path(cwd ?? '.'), ...model.env, ...env } };
    const [file, ...words] = [interpreter?.() ?? [], clientPath(program), headless(prompt, args)].flat();
    return { ...model, ...(await box.run(file, words, launch)) };
  }
  return { name, prepare, run };
}

/** Qwen Code and pi need a newer Node than the guard does. The hooks still run on the one that runs the tests. */
export function node22() {
  if (process.env.NODE22) return process.env.NODE22;
  if (Number.parseInt(process.versions.node, 10) >= 22) return process.execPath;
  throw new Error(
    `This client needs Node 22, and this is ${process.version}. Set NODE22 to a newer one's executable.`,
  );
}

/** A patch in the format of Codex and OpenCode. */
export function patchOf(...sections) {
  return `*** Begin Patch\n${sections.join('')}*** End Patch\n`;
}

export function addFile(file, content) {
  return `*** Add File: ${file}\n${content.replace(/^(?=.)/gm, '+')}`;
}
