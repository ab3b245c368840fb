import fs from 'node:fs';
import os from 'node:os';
import { errnoOf, ignoringErrors } from '../../lib/errors.js';
import { quickHash } from '../paths.js';

let scope: string | undefined;

/** A process id means something only on one machine and in one PID namespace. */
function ownScope(): string {
  scope ??= quickHash(
    `${os.hostname()} ${ignoringErrors(() => fs.readlinkSync('/proc/self/ns/pid')) ?? ''}`,
  ).slice(8);
  return scope;
}

export function processStamp(): string {
  return `${ownScope()}:${process.pid}`;
}

/** Whether the stamped process is running; undefined when that cannot be told from here. */
export function isRunning(stamp: string): boolean | undefined {
  const [, theirScope, pid] = /^(\w+):([1-9]\d{0,8})$/.exec(stamp) ?? [];
  if (theirScope !== ownScope()) return undefined;
  try {
    return process.kill(Number(pid), 0);
  } catch (error) {
    return errnoOf(error) !== 'ESRCH';
  }
}
