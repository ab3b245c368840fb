import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { shellQuote } from '../../lib/text.js';

/**
 * The script that Claude Code runs before each command, to which the start of a conversation adds the session's
 * variables. It provides one to installed hooks only, but also runs the one that its own environment names.
 */
export class EnvFile {
  readonly path: string;
  #made = false;

  /** `callersOwn` is the script that this one takes the place of. */
  constructor(
    token: string,
    private readonly callersOwn: string | undefined,
  ) {
    this.path = path.join(os.tmpdir(), `session-guard-${token}`, 'env.sh');
  }

  /** Throws if the folder is there already, since another user could then put commands in it. */
  make(): void {
    fs.mkdirSync(path.dirname(this.path), { mode: 0o700 });
    this.#made = true;
    const own = this.callersOwn && shellQuote(path.resolve(this.callersOwn));
    fs.writeFileSync(this.path, own ? `if [ -f ${own} ]; then . ${own}; fi\n` : '');
  }

  get exists(): boolean {
    return this.#made;
  }

  remove(): void {
    if (this.#made) fs.rmSync(path.dirname(this.path), { recursive: true, force: true });
    this.#made = false;
  }
}
