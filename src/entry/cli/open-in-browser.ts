import { spawn } from 'node:child_process';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Environment } from '../../lib/environment.js';
import { statOf } from '../../workspace/files.js';
import { programOnPath } from '../../workspace/programs.js';

/** An opener that finds no browser says so at once. One that still runs after this long is taken to be showing the page. */
const FAILS_WITHIN_MS = 500;

const OPENERS: Partial<Record<NodeJS.Platform, string[][]>> = {
  darwin: [['open']],
  win32: [['rundll32', 'url.dll,FileProtocolHandler']],
};
const OTHER_OPENERS = [['xdg-open'], ['wslview']];

/** Shows a file in the person's browser, which outlives this process. False if nothing could. */
export async function openInBrowser(file: string, env: Environment): Promise<boolean> {
  const address = pathToFileURL(file).href;
  for (const [name = '', ...args] of [
    ...chosenBrowsers(env),
    ...(OPENERS[process.platform] ?? OTHER_OPENERS),
  ]) {
    const program = path.isAbsolute(name) ? name : programOnPath(name, env);
    const filled = (args.some((arg) => arg.includes('%s')) ? args : [...args, '%s']).map((arg) =>
      arg.split('%s').join(address),
    );
    if (name && program && (await starts(program, filled, env))) return true;
  }
  return false;
}

/** By convention `BROWSER` is a list of commands, in which `%s` stands for the address. No shell reads them. */
function chosenBrowsers({ BROWSER = '' }: Environment): string[][] {
  return BROWSER.split(path.delimiter).map((command) =>
    statOf(command)?.isFile()
      ? [command]
      : [...command.matchAll(/"([^"]*)"|'([^']*)'|\S+/g)].map(
          ([word, double, single]) => double ?? single ?? word,
        ),
  );
}

function starts(program: string, args: string[], env: Environment): Promise<boolean> {
  return new Promise((resolve) => {
    const child = spawn(program, args, { env, detached: true, stdio: 'ignore' });
    const timer = setTimeout(resolve, FAILS_WITHIN_MS, true);
    const end = (started: boolean): void => {
      clearTimeout(timer);
      resolve(started);
    };
    child.on('error', () => end(false)).on('exit', (code) => end(code === 0));
    child.unref();
  });
}
