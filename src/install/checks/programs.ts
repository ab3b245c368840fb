// Finds the clients on this machine, and their versions.
import fs from 'node:fs';
import path from 'node:path';
import type { ClientProgram } from '../../hosts/client.js';
import type { Environment } from '../../lib/environment.js';
import { ignoringErrors } from '../../lib/errors.js';
import { parseObject } from '../../lib/json.js';
import { readText } from '../../workspace/files.js';
import { checkoutOf } from '../../workspace/git/worktree.js';
import { InputTracker } from '../../workspace/input-tracker.js';
import { physicalPath, stampOf, tryStat, upward, within } from '../../workspace/paths.js';
import type { Workspace } from '../../workspace/workspace.js';
import { versionIn } from './rules.js';

const RUN_TIMEOUT_MS = 3000;
const ENDINGS = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
/** A package keeps its program at most this many folders below its `package.json`. */
const MAX_LEVELS = 4;

/** What `--version` gave, by the stamp of the program. Empty where it gave none. */
export type AskedVersions = Record<string, string>;

/** The PATH, without whatever the workspace could have put on it: a clone may bring a program of any name. */
export class ProgramSearch {
  readonly #untrusted: string[];
  readonly #folders: string[];

  constructor(
    { root, checkout }: Workspace,
    private readonly env: Environment,
    private readonly inputTracker = new InputTracker(env),
  ) {
    const home = physicalPath(path.resolve(env.HOME || env.USERPROFILE || '/'));
    const tops = [root, checkout].flatMap((folder) => checkoutOf(folder)?.top ?? []);
    // The home folder and those above it are no clone, and hold the person's own programs.
    this.#untrusted = [root, checkout, ...tops].filter((folder) => within(folder, home) === undefined);
    const folders = new Set((inputTracker.env.PATH ?? inputTracker.env.Path ?? '').split(path.delimiter));
    this.#folders = [...folders].filter((folder) => path.isAbsolute(folder) && this.#isTrusted(folder));
    for (const folder of this.#folders) inputTracker.note(folder);
  }

  get path(): string {
    return this.#folders.join(path.delimiter);
  }

  /** For each of its commands, the copy that a shell would start, with its version if its files tell that. */
  find(program: ClientProgram): { file: string; version?: string }[] {
    return program.commands.flatMap((command) => {
      const file = this.#folders
        .flatMap((folder) => ENDINGS.map((ending) => path.join(folder, command + ending)))
        .find((candidate) => isExecutable(candidate) && this.#isTrusted(candidate));
      if (!file) return [];
      this.inputTracker.note(file);
      const packaged = this.#packageVersion(file, program.packages);
      if (program.hasCommonName && !packaged) return [];
      return { file, version: versionIn(packaged ?? versionFolder(physicalPath(file), command)) };
    });
  }

  /** The versions of its copies. One whose files do not tell is run, unless `earlier` has its answer, which goes into `asked`. */
  versionsOf(program: ClientProgram, earlier: AskedVersions, asked: AskedVersions): string[] {
    const versions = this.find(program).map(({ file, version }) => {
      if (version) return version;
      const key = `${file} ${stampOf(tryStat(file))}`;
      asked[key] = versionIn(earlier[key] ?? this.#run(file)) ?? '';
      return asked[key];
    });
    return [...new Set(versions)].filter(Boolean);
  }

  #run(file: string): string {
    const { spawnSync } = process.getBuiltinModule('node:child_process');
    const { HOME, USERPROFILE, SystemRoot } = this.env;
    const { stdout, status } = spawnSync(file, ['--version'], {
      // Version managers and runtimes load settings, and even code, from the current folder and from variables.
      cwd: path.parse(file).root,
      env: { HOME, USERPROFILE, SystemRoot, PATH: this.path },
      stdio: ['ignore', 'pipe', 'ignore'],
      encoding: 'utf8',
      timeout: RUN_TIMEOUT_MS,
      killSignal: 'SIGKILL',
      maxBuffer: 64 * 1024,
      windowsHide: true,
    });
    return status === 0 ? stdout : '';
  }

  #isTrusted(file: string): boolean {
    const physical = ignoringErrors(() => physicalPath(file));
    const holdsIt = (folder: string): boolean =>
      [path.resolve(file), physical ?? ''].some((one) => within(folder, one) !== undefined);
    return physical !== undefined && !this.#untrusted.some(holdsIt);
  }

  #packageVersion(file: string, packages: string[]): string | undefined {
    const above = [...upward(path.dirname(physicalPath(file)))].slice(0, MAX_LEVELS);
    // On Windows npm makes no link, but a script beside its `node_modules`.
    const beside = file.endsWith('.cmd')
      ? packages.map((name) => path.join(path.dirname(file), 'node_modules', name))
      : [];
    for (const manifest of [...beside, ...above].map((folder) => path.join(folder, 'package.json'))) {
      if (!tryStat(manifest)?.isFile()) continue;
      this.inputTracker.note(manifest);
      const { name, version } = parseObject(ignoringErrors(() => readText(manifest)) ?? '') ?? {};
      if (packages.includes(String(name))) return String(version);
    }
    return undefined;
  }
}

/** Homebrew, and installers that keep `<command>/versions/<version>`, put the version in the path. */
function versionFolder(file: string, command: string): string {
  const folders = new RegExp(`/(?:${command}/versions|(?:Cellar|Caskroom)/${command}[^/]*)/([^/]+)`);
  return folders.exec(file)?.[1] ?? '';
}

function isExecutable(file: string): boolean {
  if (!tryStat(file)?.isFile()) return false;
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
